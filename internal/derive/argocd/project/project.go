// Package project holds each Application against its AppProject. It reports only what is certain, so whatever is not
// known of either counts as permitted.
package project

import (
	"cmp"
	"slices"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Check reports what a project is certain to refuse.
func Check(f *argo.Followed) {
	byCluster := map[string]map[projectKey]*project{}
	for i := range f.Results {
		result := &f.Results[i]
		app := result.Parent
		if app.Type() != argo.Application || app.Guessed || !isCertain(app) {
			continue
		}
		if byCluster[result.Cluster] == nil {
			byCluster[result.Cluster] = projectsOn(f, result.Cluster)
		}
		name := cmp.Or(argo.TextOf(app.Value.Get("spec", "project")), "default")
		if p := byCluster[result.Cluster][projectKey{app.Namespace, name}]; p != nil {
			s := sync{Result: result, project: p, clusters: f.Clusters, scopes: f.Scopes(result.Destination)}
			result.Problems = append(slices.Clip(result.Problems), s.problems()...)
		}
	}
}

type projectKey struct{ namespace, name string }

// A project is an AppProject with its patterns compiled.
type project struct {
	*manifest.Object
	repositories                   repositories
	destinations                   destinations
	clusterScoped, namespaceScoped kindLists
}

// projectsOn returns the projects of one cluster that can be judged.
func projectsOn(f *argo.Followed, cluster string) map[projectKey]*project {
	projects := map[projectKey]*project{}
	written := f.Select(cluster, argo.AppProject)
	if len(written) == 0 {
		return projects
	}
	globals := globalsOn(f, cluster)
	grants := grantsOn(f, cluster)
	for _, o := range written {
		key := projectKey{o.Namespace, o.Name}
		delete(projects, key)
		if !isCertain(o) || globals.mayWiden(o) {
			continue
		}
		spec := o.Value.Get("spec")
		projects[key] = &project{
			Object:          o,
			repositories:    repositoriesOf(spec.Get("sourceRepos"), grants.to(o, "repository")),
			destinations:    destinationsOf(spec.Get("destinations"), grants.to(o, "cluster")),
			clusterScoped:   kindListsOf(spec, argo.ClusterScoped),
			namespaceScoped: kindListsOf(spec, argo.Namespaced),
		}
	}
	return projects
}

// isCertain reports whether the cluster gets an object as it is seen here.
func isCertain(o *manifest.Object) bool { return !o.MayBePatch && !o.LacksValues }
