package scaffold

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/argocd"
	"github.com/manifest-audit/audit/internal/derive/argocd/appset"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// UnknownClusters is what the cluster generators of a target ask for.
type UnknownClusters struct {
	// Labels holds the values that are asked of each label. Names are those that merge generators list.
	Labels map[string][]string
	Names  []string
	// Annotations are the keys that templates read.
	Annotations []string
}

// mayHaveArgoCD reports whether the walk found an application, or a chart that might hold one.
func (s *survey) mayHaveArgoCD() bool {
	return len(s.charts) > 0 || slices.ContainsFunc(s.units, func(u *unit) bool { return slices.ContainsFunc(u.Input.Objects, argo.IsOwner) })
}

// targetsForArgoCD proposes one for each installation. Their names are still paths.
func (s *survey) targetsForArgoCD(repository *argocd.Repository) []Target {
	var targets []Target
	for _, in := range repository.Installations {
		t := Target{Name: in.Name, Unknown: unknownClusters(in)}
		for _, root := range in.Roots() {
			s.addRoot(&t, root)
		}
		for _, other := range repository.Installations {
			if other != in {
				t.Exclude = append(t.Exclude, s.foreignPaths(t, in, other)...)
			}
		}
		slices.Sort(t.Exclude)
		t.Exclude = slices.Compact(t.Exclude)
		targets = append(targets, t)
	}
	for _, p := range repository.Remarks() {
		s.remarks = append(s.remarks, "in no target: "+p.Message)
	}
	return targets
}

// addRoot names a directory where it can, so that a new file in it is audited too.
func (s *survey) addRoot(t *Target, root argocd.Root) {
	switch {
	case root.IsChart:
		chart := Chart{Path: s.relative(root.Dir), Namespace: argocd.RootChartNamespace}
		for _, file := range root.Values {
			chart.Values = s.relative(file)
		}
		t.Charts = append(t.Charts, chart)
	case len(root.Files) > 0 && (kustomize.Exists(s.tree, root.Dir) || helm.Metadata(s.tree, root.Dir).IsSet()):
		for _, file := range root.Files {
			t.Paths = append(t.Paths, s.relative(file))
		}
	default:
		t.Paths = append(t.Paths, s.relative(root.Dir))
	}
}

// foreignPaths returns the roots of another installation that a walk of the target's paths would come to.
func (s *survey) foreignPaths(t Target, own, other *argocd.Installation) []string {
	var paths []string
	for _, root := range other.Roots() {
		names := root.Distinct
		if len(names) == 0 {
			names = []string{root.Dir}
		}
		for _, name := range names {
			isWalked := func(r argocd.Root) bool {
				return len(r.Files) > 0 && slices.Contains(t.Paths, s.relative(r.Dir)) && under(s.relative(r.Dir), s.relative(name))
			}
			if slices.ContainsFunc(own.Roots(), isWalked) {
				paths = append(paths, s.relative(name))
			}
		}
	}
	return paths
}

// unknownClusters returns nil if the installation selects none.
func unknownClusters(in *argocd.Installation) *UnknownClusters {
	sets := in.SetsOfUnknownClusters()
	if len(sets) == 0 {
		return nil
	}
	unknown := &UnknownClusters{Labels: map[string][]string{}}
	for _, set := range sets {
		labels, names := appset.WantedClusters(set)
		for key, value := range labels {
			unknown.Labels[key] = sortedSet(unknown.Labels[key], strings.Fields(value))
		}
		unknown.Names = sortedSet(unknown.Names, names)
		unknown.Annotations = sortedSet(unknown.Annotations, appset.WantedAnnotations(set))
	}
	return unknown
}

func sortedSet(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
