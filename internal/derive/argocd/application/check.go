package application

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// Check reports the objects that lack a namespace, and the build options that the installation lacks. It also takes the
// namespace from each object whose kind has none by a CRD of its cluster.
func Check(followed *argo.Followed) {
	type flagOn struct{ cluster, flag string }
	checked := map[flagOn]bool{}
	for i := range followed.Results {
		result := &followed.Results[i]
		if result.Parent.Type() != argo.Application {
			continue
		}
		checkNamespaces(result, followed.Scopes(result.Destination))
		for _, flag := range result.Flags {
			if key := (flagOn{result.Cluster, flag.Name}); !checked[key] {
				checked[key] = true
				checkFlag(result, flag, buildOptions(followed, result.Cluster))
			}
		}
	}
}

func checkNamespaces(result *derive.Result, scopes argo.Scopes) {
	var lacking []*manifest.Object
	for _, o := range result.Objects {
		switch {
		case o.Namespace != "" && scopes[o.Type()] == argo.ClusterScoped:
			dropNamespace(o)
		case o.Namespace == "" && o.Kindless == "" && scopes.Of(o) == argo.Namespaced:
			lacking = append(lacking, o)
		}
	}
	if len(lacking) == 0 {
		return
	}
	app, first := result.Parent, lacking[0]
	what := first.Label() + " has"
	if len(lacking) > 1 {
		what = fmt.Sprintf("%s and %d more have", first.Label(), len(lacking)-1)
	}
	destination := manifest.FieldOf(app, "spec", "destination")
	obstacle := derive.Mistake(argo.RuleMissingNamespace, destination,
		"%s no namespace, and the destination of %s has none, so Argo CD refuses to sync it", what, app.Label())
	obstacle.Problem.Related = []manifest.Related{{Message: "the first object without one", Location: manifest.NameOf(first).Locate()}}
	obstacle.Problem.Owner = app
	result.Problems = append(result.Problems, discreet(obstacle.Problem))
}

// buildOptions returns the fields that give flags to kustomize on a cluster, be they missing. The one to edit is last.
// https://argo-cd.readthedocs.io/en/stable/user-guide/kustomize/#kustomize-build-optionsparameters
func buildOptions(followed *argo.Followed, cluster string) []manifest.Field {
	const key = "kustomize.buildOptions"
	var fields []manifest.Field
	add := func(settings, main manifest.Field) {
		// A version of kustomize may have options of its own.
		for name := range settings.Entries() {
			if strings.HasPrefix(name, key) {
				fields = append(fields, settings.Field(name))
			}
		}
		fields = append(fields, main)
	}
	for _, o := range followed.Select(cluster, "ConfigMap") {
		if o.Name == "argocd-cm" {
			add(manifest.FieldOf(o, "data"), manifest.FieldOf(o, "data", key))
		}
	}
	for _, o := range followed.Select(cluster, argo.ArgoCD) {
		add(manifest.FieldOf(o, "spec", "extraConfig"), manifest.FieldOf(o, "spec", "kustomizeBuildOptions"))
	}
	return fields
}

func checkFlag(result *derive.Result, flag kustomize.Flag, options []manifest.Field) {
	mayHave := func(f manifest.Field) bool {
		return flag.IsAmong(f.Str()) || repository.IsUnknown(f.Str()) || f.Object.LacksValues
	}
	if len(options) == 0 || slices.ContainsFunc(options, mayHave) {
		return
	}
	at := options[len(options)-1]
	if !at.IsSet() {
		at = manifest.NameOf(at.Object)
	}
	needs := "reads a file from outside its kustomization's directory"
	if flag.Name == kustomize.EnableHelm {
		needs = "has a kustomization with a Helm chart"
	}
	result.Problems = append(result.Problems, manifest.Problem{
		Rule: argo.RuleBuildOption, Location: at.Locate(), Object: at.Object, Owner: result.Parent, Subject: flag.Name,
		Message: fmt.Sprintf("%s %s, and %s does not give kustomize %s", result.Parent.Label(), needs, at.Object.Label(), flag.Name),
		Related: []manifest.Related{{Message: "the entry that needs it", Location: flag.Locate()}},
	})
}
