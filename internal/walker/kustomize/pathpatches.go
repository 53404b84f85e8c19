package kustomize

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Before version 5, kustomize took a list of paths under patches for patchesStrategicMerge. It refuses that now, and so do
// we. But what is meant is certain, and one such file deep in a build would hide all the rest.
// https://github.com/kubernetes-sigs/kustomize/releases/tag/kustomize%2Fv5.0.0

// readPathPatches reads the kustomization as it is meant, and reports whether that is all that is wrong with it.
func (k *Kustomization) readPathPatches() bool {
	const from, to = "patches", "patchesStrategicMerge"
	patches := k.top.at(from)
	if patches.Index(0).Kind() != manifest.String || k.top.Get(to).IsSet() {
		return false
	}
	meant := k.top.With(manifest.Path{from}, manifest.Value{}).With(manifest.Path{to}, patches.Value)
	var spec types.Kustomization
	if spec.Unmarshal([]byte(meant.String())) != nil {
		return false
	}
	k.outdated = &fault{
		at:   patches.narrow(manifest.Spot{Key: true}),
		text: `kustomize 5 refuses a bare path under patches; write "- path: FILE"`,
	}
	k.spec = spec
	k.top = node{Value: meant, origin: draftOrigin{written: k.top, grafts: []graft{{manifest.Path{to}, patches}}}}
	k.isEdited = true
	return true
}

// outdated returns the problem of the first kustomization that was read by readPathPatches.
func (t *tree) outdated() []manifest.Problem {
	for _, k := range t.kustomizations {
		if k.outdated != nil {
			return t.failed(blamed{fault: *k.outdated, in: k}).Problems
		}
	}
	return nil
}
