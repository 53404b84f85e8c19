package project

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// A sync is one Application with what it deploys, before its project.
type sync struct {
	*derive.Result
	project  *project
	clusters *argo.Clusters
	scopes   argo.Scopes
}

// problems returns one for each list that refuses something.
func (s sync) problems() []manifest.Problem {
	return slices.Concat(s.refusedSources(), s.refusedDestination(), s.refusedKinds())
}

func (s sync) refusedSources() []manifest.Problem {
	spec := manifest.FieldOf(s.Parent, "spec")
	var first manifest.Field
	var refused []string
	for _, source := range append(argo.Sources(spec), spec.Field("sourceHydrator", "syncSource")) {
		if at := source.Field("repoURL"); at.Str() != "" && !s.project.repositories.permit(at.Str()) {
			if refused == nil {
				first = at
			}
			refused = append(refused, printable(at.Str()))
		}
	}
	if refused == nil {
		return nil
	}
	return s.refusal("sourceRepos", first, "use "+listed(refused))
}

// printable keeps the slash that ends a URL, for which a pattern may fail to match it.
func printable(url string) string {
	if strings.HasSuffix(url, "/") {
		return strings.TrimSuffix(remote.Printable(url), "/") + "/"
	}
	return remote.Printable(url)
}

func (s sync) refusedDestination() []manifest.Problem {
	written := manifest.FieldOf(s.Parent, "spec", "destination")
	cluster, isValid := s.clusterOf(written.Value)
	if !isValid {
		return nil
	}
	entries := s.project.destinations.on(cluster)
	on := "cluster " + cmp.Or(cluster.Name, remote.Printable(cluster.Server))
	namespace := argo.TextOf(written.Get("namespace"))
	switch {
	case entries.permit(namespace):
	case len(entries) == 0:
		return s.refusal("destinations", written.Field("namespace"), "deploy to "+on)
	case namespace == "":
		return s.refusal("destinations", written, "deploy to "+on+" without naming a namespace")
	default:
		return s.refusal("destinations", written.Field("namespace"), fmt.Sprintf("deploy to namespace %q of %s", namespace, on))
	}
	var refused []*manifest.Object
	for _, o := range s.Objects {
		if o.Namespace != "" && o.Namespace != namespace && !entries.permit(o.Namespace) && isCertain(o) && s.scopes.Of(o) == argo.Namespaced {
			refused = append(refused, o)
		}
	}
	if refused == nil {
		return nil
	}
	namespaces := each(refused, func(o *manifest.Object) string { return fmt.Sprintf("namespace %q", o.Namespace) })
	return s.refusal("destinations", manifest.NameOf(refused[0]), "deploy to "+listed(namespaces)+" of "+on)
}

// clusterOf returns what is certain about the cluster of a destination. The rest is empty.
func (s sync) clusterOf(destination manifest.Value) (cluster argo.Cluster, isValid bool) {
	cluster, isValid = s.clusters.Find(destination)
	cluster.Server = strings.TrimRight(cluster.Server, "/")
	// A Secret that is not in sight may have renamed the cluster that Argo CD runs on.
	isNamed := argo.TextOf(destination.Get("name")) != "" || s.Cluster == "" && slices.ContainsFunc(s.clusters.Known, cluster.Equal)
	if cluster.IsLocal() && !isNamed || manifest.IsUnknown(cluster.Name) {
		cluster.Name = ""
	}
	// That is the server of a target's destination which gives none.
	if strings.HasSuffix(cluster.Server, ".invalid") || manifest.IsUnknown(cluster.Server) {
		cluster.Server = ""
	}
	return cluster, isValid
}

func (s sync) refusedKinds() []manifest.Problem {
	byList := map[string][]*manifest.Object{}
	for _, o := range s.applied() {
		var list string
		switch s.scopes.Of(o) {
		case argo.ClusterScoped:
			list = s.project.clusterScoped.refusing(o)
		case argo.Namespaced:
			list = s.project.namespaceScoped.refusing(o)
		case argo.Unknown:
		}
		if list != "" {
			byList[list] = append(byList[list], o)
		}
	}
	var problems []manifest.Problem
	for _, list := range slices.Sorted(maps.Keys(byList)) {
		refused := byList[list]
		problems = append(problems, s.refusal(list, manifest.NameOf(refused[0]), "deploy "+listed(each(refused, (*manifest.Object).Label)))...)
	}
	return problems
}

// applied returns the objects that every sync applies. The Namespace of CreateNamespace=true is one only if its metadata
// is managed, and otherwise just while the cluster lacks it.
// https://github.com/argoproj/argo-cd/blob/master/controller/sync_namespace.go
func (s sync) applied() []*manifest.Object {
	objects := slices.DeleteFunc(slices.Clone(s.Objects), func(o *manifest.Object) bool { return o.IfAbsent || !isCertain(o) })
	if s.Parent.Value.Get("spec", "syncPolicy", "managedNamespaceMetadata").IsSet() {
		return append(objects, s.IfAbsent...)
	}
	return objects
}

// refusal returns the problem of one of the project's lists. Deed completes "… does not permit it to ".
func (s sync) refusal(list string, at manifest.Field, deed string) []manifest.Problem {
	related := manifest.Related{Message: "the project's " + list, Location: locate(manifest.FieldOf(s.project.Object, "spec", list))}
	if !s.project.Value.Get("spec", list).IsSet() {
		related.Message = "the project has no " + list + ", which permits none"
	}
	message := fmt.Sprintf("project %q does not permit %s to %s", s.project.Name, s.Parent.Label(), deed)
	if concealer := manifest.Concealer(s.Parent, at.Object); concealer != nil {
		message = concealer.Replace(message)
	}
	return []manifest.Problem{{
		Rule: argo.RuleNotPermitted, Message: message, Location: locate(at), Related: []manifest.Related{related},
		Object: at.Object, Owner: s.Parent, Subject: s.Parent.Label() + " " + list,
	}}
}

// locate shows no line with a URL, which may hold a token.
func locate(field manifest.Field) manifest.Location {
	at := field.Locate()
	if strings.Contains(at.Excerpt, "://") || strings.ContainsAny(at.Excerpt, "@?") {
		at.Excerpt = ""
	}
	return at
}

func each(objects []*manifest.Object, word func(*manifest.Object) string) []string {
	words := make([]string, len(objects))
	for i, o := range objects {
		words[i] = word(o)
	}
	return words
}

// listed names the first few that differ.
func listed(words []string) string {
	const named = 3
	seen := map[string]bool{}
	words = slices.DeleteFunc(words, func(word string) bool {
		isRepeat := seen[word]
		seen[word] = true
		return isRepeat
	})
	if len(words) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:named], ", "), len(words)-named)
	}
	return strings.Join(words, ", ")
}
