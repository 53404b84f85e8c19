package kustomization

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// edit writes the Kustomization's options into the kustomization, all but its components.
// https://github.com/fluxcd/pkg/blob/kustomize/v1.39.0/kustomize/kustomize_generator.go
func (r *reconciliation) edit(draft *kustomize.Draft) {
	if draft.Get("resources").Len() == 0 {
		r.fillEmpty(draft)
	}
	for _, names := range [][2]string{{"targetNamespace", "namespace"}, {"namePrefix", "namePrefix"}, {"nameSuffix", "nameSuffix"}} {
		if field := r.spec.Field(names[0]); isGiven(field.Value) {
			draft.Set(manifest.Path{names[1]}, field)
		}
	}
	draft.Append("patches", patchesIn(r.spec.Field("patches"))...)
	if strings.Contains(r.owner.APIVersion, "beta") {
		for patch := range r.spec.Field("patchesStrategicMerge").Elements() {
			draft.Append("patchesStrategicMerge", patch)
		}
		draft.Append("patchesJson6902", patchesIn(r.spec.Field("patchesJson6902"))...)
	}
	for image := range r.spec.Field("images").Elements() {
		mergeImage(draft, image)
	}
	if field := r.spec.Field("buildMetadata"); field.Len() > 0 {
		draft.Set(manifest.Path{"buildMetadata"}, field)
	}
}

// fillEmpty does what Flux does so that kustomize takes a kustomization with no resources. It shows on what generators and
// components add.
func (r *reconciliation) fillEmpty(draft *kustomize.Draft) {
	filler := r.spec.Field("path")
	if draft.IsGenerated() {
		filler.Value = manifest.StringValue("_placeholder")
		draft.Set(manifest.Path{"namespace"}, filler)
		return
	}
	filler.Value, _ = manifest.ValueOf([]any{"originAnnotations"}) // It holds only what ValueOf knows.
	draft.Set(manifest.Path{"buildMetadata"}, filler)
}

// isGiven reports whether the controller sees a field. To it, an empty string is no value.
func isGiven(v manifest.Value) bool { return v.IsSet() && !v.Equal(manifest.StringValue("")) }

func patchesIn(list manifest.Field) []manifest.Field {
	var patches []manifest.Field
	for patch := range list.Elements() {
		patches = append(patches, only(patch, "patch", "target"))
	}
	return patches
}

// only returns a mapping without the keys that kustomize knows and Flux does not.
func only(mapping manifest.Field, keys ...string) manifest.Field {
	kept := mapping
	for key := range mapping.Entries() {
		if !slices.Contains(keys, key) {
			kept.Value = kept.With(manifest.Path{key}, manifest.Value{})
		}
	}
	return kept
}

// mergeImage merges an item of images into the first of its name. A tag or a digest replaces both.
func mergeImage(draft *kustomize.Draft, image manifest.Field) {
	for i, item := range draft.Get("images").Items() {
		if item.Get("name").Text() != image.Get("name").Text() {
			continue
		}
		for _, keys := range [][]string{{"newName"}, {"newTag", "digest"}} {
			if slices.ContainsFunc(keys, func(key string) bool { return isGiven(image.Get(key)) }) {
				for _, key := range keys {
					draft.Set(manifest.Path{"images", i, key}, image.Field(key))
				}
			}
		}
		return
	}
	draft.Append("images", only(image, "name", "newName", "newTag", "digest"))
}

// addComponents adds those that can be added, and returns the obstacle of the first other one, if any.
func (r *reconciliation) addComponents(draft *kustomize.Draft, files *artifact.Files, dir string) *derive.Obstacle {
	var obstacles []*derive.Obstacle
	for component := range r.spec.Field("components").Elements() {
		name := component.Text()
		path := filepath.Join(dir, filepath.FromSlash(name))
		switch _, err := files.Tree.Stat(path); {
		case manifest.IsPlaceholder(name):
			obstacles = append(obstacles, unknownAt(component))
		case strings.HasPrefix(name, "/") || remote.IsReference(name):
			refused := derive.Mistake(manifest.RuleBuildFailed, component, "%s cannot be built: Flux takes only a relative path for a component", r.owner.Label())
			refused.Problem.Location.Excerpt = "" // A URL may hold a token.
			refused.Problem.Help = "List it under components in the kustomization file instead."
			obstacles = append(obstacles, refused)
		case err == nil:
			draft.Append("components", component)
		case !r.spec.Get("ignoreMissingComponents").IsTrue():
			obstacles = append(obstacles, files.NotFound(component, "component", path))
		default:
			obstacles = append(obstacles, files.Unseen(component, path))
		}
	}
	return cmp.Or(obstacles...)
}
