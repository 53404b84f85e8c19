package derive

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// followed reports whether the result stands for what its parent deploys. A parent may well deploy nothing, but no
// objects beside a problem or a gap mean that the deriver could not tell.
func (r Result) followed() bool {
	failed := len(r.Objects) == 0 && len(r.Problems)+len(r.Gaps) > 0
	return !r.NotFollowed && !failed
}

// MarkFollowed returns the objects, with Followed set on the parents that the results stand for. Those are copies,
// since targets share the objects that they read.
func MarkFollowed(objects []*manifest.Object, results []Result) []*manifest.Object {
	if len(results) == 0 {
		return objects
	}
	followed := map[*manifest.Object]bool{}
	for _, result := range results {
		if result.followed() {
			followed[result.parent] = true
		}
	}
	marked := slices.Clone(objects)
	for i, o := range objects {
		if followed[o] {
			parent := *o
			parent.Followed = true
			marked[i] = &parent
		}
	}
	return marked
}
