// Package resourceset expands a ResourceSet as the Flux operator does.
package resourceset

import (
	"context"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Deriver follows the ResourceSets of one target.
type Deriver struct{}

// Types implements derive.Deriver.
func (*Deriver) Types() []string { return []string{toolkit.ResourceSet} }

// Derive implements derive.Deriver.
func (*Deriver) Derive(_ context.Context, owner *manifest.Object, _ *derive.Lookup) (derive.Result, error) {
	return toolkit.NotFollowed(toolkit.NameOf(owner), "this kind is not followed yet").Result(owner, ""), nil
}
