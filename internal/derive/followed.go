package derive

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// IsFollowed reports whether the result stands for what its parent deploys. A parent may well deploy nothing, but no
// objects beside a loss or a gap mean that the deriver could not tell.
func (r Result) IsFollowed() bool {
	hasLoss := slices.ContainsFunc(r.Problems, func(p manifest.Problem) bool { return p.Lost })
	failed := len(r.Objects) == 0 && (hasLoss || len(r.Gaps)+len(r.FarGaps) > 0)
	return !r.NotFollowed && !failed
}

// MarkFollowed returns the objects of a cluster, with Tried and Followed set on the parents that there are results for.
// Those are copies, since targets share the objects that they read.
func (o Outcome) MarkFollowed(cluster string, objects []*manifest.Object) []*manifest.Object {
	if len(o.Results) == 0 {
		return objects
	}
	followed := map[key]bool{}
	for _, result := range o.Results {
		followed[o.known.keyOf(result.Cluster, result.Parent)] = result.IsFollowed()
	}
	marked := slices.Clone(objects)
	for i, object := range objects {
		if isFollowed, tried := followed[o.known.keyOf(cluster, object)]; tried {
			parent := *object
			parent.Tried = true
			parent.Followed = isFollowed
			marked[i] = &parent
		}
	}
	return marked
}
