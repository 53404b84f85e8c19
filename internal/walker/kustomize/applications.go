package kustomize

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

// The kustomization that installs Argo CD from a remote base, and patches it, often holds the first Applications too.
// Whole clusters hang on those, so they are worth a second build when the base is missing.

const argoGroup = "argoproj.io"

// applications builds the tree without the steps that cannot touch an object of Argo CD, and returns those objects. It
// returns none if that fails too, or if they may take values from other objects.
func (t *tree) applications(ctx context.Context) ([]*manifest.Object, error) {
	hasApplications := slices.ContainsFunc(t.resourceFiles(t.kustomizations), func(f *file) bool {
		return slices.ContainsFunc(objects(f.documents()), func(n node) bool { return isOfArgoCD(n.Value) })
	})
	if !hasApplications || slices.ContainsFunc(t.kustomizations, (*Kustomization).copiesValues) {
		return nil, nil
	}
	reduced := *t
	reduced.edited = maps.Clone(t.edited)
	for _, k := range t.kustomizations {
		if !k.isGenerated {
			reduced.edited[k.file] = k.textAfter(append(slices.Clip(k.edits), k.keepStepsForArgoCD))
		}
	}
	built, err := reduced.build(ctx)
	if _, wasKilled := errors.AsType[worker.Killed](err); wasKilled || built.Failure != "" {
		return nil, nil
	}
	return slices.DeleteFunc(t.read(built.Objects).Objects, func(o *manifest.Object) bool { return !isOfArgoCD(o.Value) }), err
}

func isOfArgoCD(object manifest.Value) bool {
	return manifest.GroupOf(object.Get("apiVersion").Str()) == argoGroup &&
		slices.Contains([]string{"Application", "ApplicationSet", "AppProject"}, object.Get("kind").Str())
}

func (k *Kustomization) copiesValues() bool {
	isReplacement := func(s step) bool { _, is := s.(*replacementStep); return is }
	return len(k.spec.Vars) > 0 || slices.ContainsFunc(k.steps, isReplacement) //nolint:staticcheck // Deprecated, and still in use.
}

// keepStepsForArgoCD drops each step that fails if its object is missing, and that is for an object of another group.
//
//nolint:staticcheck // Some of the fields are deprecated, and still in use.
func (k *Kustomization) keepStepsForArgoCD(spec *types.Kustomization) {
	isForOthers := func(inline, path string) bool {
		var text []byte
		if path != "" && !strings.Contains(path, "\n") {
			text, _ = k.loader.file(k.join(path)).text() // What is no file is inline.
		}
		return !strings.Contains(inline+string(text), argoGroup+"/v1")
	}
	spec.Replicas = nil
	spec.Patches = without(spec.Patches, func(p types.Patch) bool { return p.Target == nil && isForOthers(p.Patch, p.Path) })
	spec.PatchesStrategicMerge = without(spec.PatchesStrategicMerge, func(p types.PatchStrategicMerge) bool { return isForOthers(string(p), string(p)) })
	changesAnother := func(args types.GeneratorArgs) bool { return args.Behavior == "merge" || args.Behavior == "replace" }
	spec.ConfigMapGenerator = without(spec.ConfigMapGenerator, func(g types.ConfigMapArgs) bool { return changesAnother(g.GeneratorArgs) })
	spec.SecretGenerator = without(spec.SecretGenerator, func(g types.SecretArgs) bool { return changesAnother(g.GeneratorArgs) })
}
