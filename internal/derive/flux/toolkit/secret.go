package toolkit

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Inherit marks an object with the values of Secrets that may have come to it from others. Whatever reads it later, as a
// source or for its variables, then knows them.
func Inherit(o *manifest.Object, from ...*manifest.Object) {
	for _, other := range from {
		if other != nil && len(other.FilledSecrets) > 0 {
			o.FilledSecrets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.FilledSecrets, other.FilledSecrets))))
		}
	}
}
