package argocd

import (
	"slices"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Root is what an installation starts from, for one who writes a target for it. Its paths are real.
type Root struct {
	Dir string
	// Files are the loose files, if that is what it is made of. Those of Distinct set it apart from another root in Dir.
	Files, Distinct []string
	// IsChart says that Dir is a chart, which is rendered with Values.
	IsChart bool
	Values  []string
}

// Roots returns those of the installation.
func (in *Installation) Roots() []Root {
	roots := make([]Root, len(in.roots))
	for i, h := range in.roots {
		roots[i] = Root{Dir: h.dir, IsChart: h.form == rootChart}
		if roots[i].IsChart {
			roots[i].Values = h.own[0].Reads
		}
		if h.form != looseFiles {
			continue
		}
		for _, part := range h.parts() {
			roots[i].Files = append(roots[i].Files, part.Path)
		}
		roots[i].Distinct = slices.Clone(roots[i].Files[len(h.others):])
		slices.Sort(roots[i].Files)
	}
	return roots
}

// SetsOfUnknownClusters returns the ApplicationSets that select clusters, when none is known.
func (in *Installation) SetsOfUnknownClusters() []*manifest.Object {
	var sets []*manifest.Object
	for _, result := range in.followed.Results {
		if slices.ContainsFunc(result.Problems, func(p manifest.Problem) bool { return p.Rule == argo.RuleUnknownClusters }) {
			sets = append(sets, result.Parent)
		}
	}
	return sets
}

// Remarks returns the problems that belong to no installation.
func (r *Repository) Remarks() []manifest.Problem { return r.remarks.Problems }
