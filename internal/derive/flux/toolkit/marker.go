package toolkit

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// SSAKey is the marker that says how kustomize-controller applies an object.
const SSAKey = KustomizeGroup + "/ssa"

// Markers returns the values of an object's label and annotation with a key.
func Markers(o *manifest.Object, key string) []string {
	metadata := o.Value.Get("metadata")
	return []string{metadata.Get("labels", key).Str(), metadata.Get("annotations", key).Str()}
}

// HasMarker reports whether either of them has a value, in any case.
func HasMarker(o *manifest.Object, key, value string) bool {
	return slices.ContainsFunc(Markers(o, key), func(marker string) bool { return strings.EqualFold(marker, value) })
}
