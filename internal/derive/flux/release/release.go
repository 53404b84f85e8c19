// Package release renders a HelmRelease as helm-controller does at a first install.
package release

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// Deriver follows the HelmReleases of one target.
type Deriver struct {
	Sources *artifact.Sources
	// IsWhole says that the target is all of its cluster. The clusters that a kubeConfig leads to never are.
	IsWhole bool
	// Library is shared with other targets, and may be nil.
	Library *helm.Library
}

// Types implements derive.Deriver.
func (*Deriver) Types() []string { return []string{toolkit.HelmRelease} }

// A release is one HelmRelease while it is being followed.
type release struct {
	*Deriver
	owner *manifest.Object
	spec  manifest.Field
	seen  *derive.Lookup

	chart  helm.Chart
	values values
	// files holds the chart, unless it is a HelmRepository's.
	files *artifact.Files
}

// Derive implements derive.Deriver.
func (d *Deriver) Derive(ctx context.Context, owner *manifest.Object, seen *derive.Lookup) (derive.Result, error) {
	r := &release{Deriver: d, owner: owner, spec: manifest.FieldOf(owner, "spec"), seen: seen}
	r.chart = helm.Chart{
		Release: r.name(), Namespace: r.namespace(), Remotes: d.Sources.Remotes, Library: d.Library,
		SkipSchema: r.spec.Get("install", "disableSchemaValidation").IsTrue(),
		Owner:      sync.OnceValue(manifest.NameOf(owner).Locate), OwnsDependencies: true,
	}
	result, err := r.follow(ctx)
	result.Destination = toolkit.Destination(owner)
	result.Reads = r.reads()
	result.IfAbsent = r.createdNamespace()
	return result, err
}

func (r *release) follow(ctx context.Context) (derive.Result, error) {
	// The chart is looked for even if the values are wrong, so that its files are known and it is fetched.
	ofChart, ofValues := r.findChart(ctx), r.readValues()
	if obstacle := cmp.Or(ofValues, ofChart, r.unknownName()); obstacle != nil {
		return r.stoppedBy(obstacle), nil
	}
	layer, err := helm.LayerOf(r.values.merged, r.values.places)
	if err != nil {
		return derive.Result{}, fmt.Errorf("write the values of %s: %w", r.owner.Label(), err)
	}
	r.chart.Values = []helm.Layer{layer}
	rendering, err := r.seen.Template(ctx, r.chart, toolkit.Destination(r.owner))
	switch {
	case err != nil:
		return derive.Result{}, err
	case rendering.Failure != nil:
		return r.stoppedBy(r.renderFailed(rendering.Failure)), nil
	case len(rendering.Missing) > 0:
		return r.lacking(rendering.Missing), nil
	}
	return r.install(ctx, rendering)
}

func (r *release) namespace() string {
	return cmp.Or(r.spec.Get("targetNamespace").Str(), r.owner.Namespace)
}

// name returns the release's, which Helm limits to 53 characters.
// https://github.com/fluxcd/helm-controller/blob/v1.6.3/internal/release/name.go
func (r *release) name() string {
	const maxLength = 53
	name := r.fullName()
	if len(name) <= maxLength {
		return name
	}
	return fmt.Sprintf("%s-%.6x", name[:40], sha256.Sum256([]byte(name)))
}

func (r *release) fullName() string {
	name := r.owner.Name
	if target := r.spec.Get("targetNamespace").Str(); target != "" {
		name = target + "-" + name
	}
	return cmp.Or(r.spec.Get("releaseName").Str(), name)
}

// unknownName returns the obstacle of a release whose name or namespace holds a variable.
func (r *release) unknownName() *derive.Obstacle {
	if !manifest.IsPlaceholder(r.fullName()) && !manifest.IsPlaceholder(r.namespace()) {
		return nil
	}
	return unknownAmong(r.spec.Field("targetNamespace"), r.spec.Field("releaseName"), manifest.NameOf(r.owner), manifest.FieldOf(r.owner, "metadata", "namespace"))
}

// unknownAmong returns the obstacle of the first field that holds a variable or is encrypted, or nil.
func unknownAmong(fields ...manifest.Field) *derive.Obstacle {
	for _, field := range fields {
		if manifest.IsPlaceholder(field.Str()) {
			return toolkit.NotFollowed(field, fmt.Sprintf("%s of %s is not known", field.Path, field.Object.Label()))
		}
	}
	return nil
}

// reads returns the real paths in the repository of the chart and its values files.
func (r *release) reads() []string {
	if r.chart.Tree == nil {
		return nil
	}
	reads := r.chart.Reads()
	paths := slices.Concat(reads.Charts, reads.Files)
	if r.files == nil {
		return paths
	}
	for _, layer := range r.chart.OwnValues {
		if layer.Path != "" {
			paths = append(paths, layer.Path)
		}
	}
	return r.files.Originals(paths...)
}

// createdNamespace returns the Namespace that Helm makes if there is none.
// https://github.com/helm/helm/blob/v4.3.2/pkg/action/install.go
func (r *release) createdNamespace() []*manifest.Object {
	target := r.spec.Field("targetNamespace")
	if !r.spec.Get("install", "createNamespace").IsTrue() || target.Str() == "" || manifest.IsPlaceholder(target.Str()) {
		return nil
	}
	value, _ := manifest.ValueOf(map[string]any{ // It holds only strings.
		"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": target.Str(), "labels": map[string]any{"name": target.Str()}},
	})
	return []*manifest.Object{manifest.NewObject(value, target.Origin())}
}
