// Package release renders a HelmRelease as helm-controller does at a first install.
package release

import (
	"context"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Deriver follows the HelmReleases of one target.
type Deriver struct {
	Sources *artifact.Sources
	// IsWhole says that the target is all of its cluster. The clusters that a kubeConfig leads to never are.
	IsWhole bool
}

// Types implements derive.Deriver.
func (*Deriver) Types() []string { return []string{toolkit.HelmRelease} }

// Derive implements derive.Deriver.
func (*Deriver) Derive(_ context.Context, owner *manifest.Object, _ *derive.Lookup) (derive.Result, error) {
	return toolkit.NotFollowed(toolkit.NameOf(owner), "this kind is not followed yet").Result(owner, ""), nil
}
