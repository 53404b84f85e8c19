package flux

import (
	"context"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/derive/flux/kustomization"
	"github.com/manifest-audit/audit/internal/derive/flux/references"
	"github.com/manifest-audit/audit/internal/derive/flux/release"
	"github.com/manifest-audit/audit/internal/derive/flux/resourceset"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// A setting is what the controllers of one target are told.
type setting struct {
	sources *artifact.Sources
	// isWhole says that the target is all of its cluster, so that what it lacks is missing.
	isWhole bool
}

// builders returns the derivers that decide which files a cluster reads, charts apart.
func (s setting) builders() []derive.Deriver {
	return []derive.Deriver{&kustomization.Deriver{Sources: s.sources, IsWhole: s.isWhole}, &resourceset.Deriver{IsWhole: s.isWhole}}
}

// follow derives all that one target deploys. Charts come last, since they cost most and read what the others deploy.
func (f *Follower) follow(ctx context.Context, s setting, start derive.Start, configured []helm.Chart) (derive.Outcome, error) {
	start.Namespace = f.Namespace
	start.Objects = slices.Concat(f.Snapshots, start.Objects)
	charts := derive.Charts{}
	for _, chart := range configured {
		start.Objects = append(start.Objects, charts.Add(chart))
	}
	derivers := append(s.builders(), charts, &release.Deriver{Sources: s.sources, IsWhole: s.isWhole, Library: &f.library})
	outcome, err := derive.Run(ctx, derivers, start)
	if err == nil {
		references.Check(outcome, s.sources, s.isWhole)
	}
	return outcome, err
}

// isOwner reports whether an object is of a kind that is followed.
func isOwner(o *manifest.Object) bool {
	switch o.Kind {
	case "Kustomization", "HelmRelease", "ResourceSet":
		return slices.Contains([]string{toolkit.Kustomization, toolkit.HelmRelease, toolkit.ResourceSet}, o.Type())
	}
	return false
}

// IsDumpAmong returns the test for an owner whose objects are counted in another way: the inputs show what it made, or
// it is an application with a declared reservation.
func IsDumpAmong(inputs []*manifest.Object) func(*manifest.Object) bool {
	owners := map[manifest.Identity]bool{}
	for _, o := range inputs {
		labels := o.Value.Get("metadata", "labels")
		for _, typ := range []string{toolkit.Kustomization, toolkit.HelmRelease} {
			name, namespace := toolkit.OwnershipLabels(manifest.GroupOf(typ))
			owner := manifest.Identity{Type: typ, Namespace: labels.Get(namespace).Text(), Name: labels.Get(name).Text()}
			if owner.Name != "" && owner != o.Identity() {
				owners[owner] = true
			}
		}
	}
	return func(o *manifest.Object) bool {
		return o.Value.Get("status", "conditions").Len() > 0 || owners[o.Identity()] || manifest.CozystackKind(o) != ""
	}
}
