package kustomize

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
)

// An edit changes a copy of a kustomization before kustomize sees it. It replaces lists and maps, and never writes to one.
type edit func(spec *types.Kustomization)

// rewrite makes the text that kustomize is given, if that is not the file's.
func (k *Kustomization) rewrite() {
	if len(k.edits) > 0 || k.isEdited {
		k.edited = k.textAfter(k.edits)
	}
}

func (k *Kustomization) textAfter(edits []edit) []byte {
	spec := k.spec
	for _, edit := range edits {
		edit(&spec)
	}
	// kustomize refuses a kustomization in which nothing is left.
	if spec.CheckEmpty() != nil {
		spec.MetaData = &types.ObjectMeta{Name: "empty"}
	}
	text, _ := json.Marshal(spec) // It was decoded from JSON.
	return text
}

// replace has every entry with this text say something else. With "" in its place, the entry is left out.
func (k *Kustomization) replace(text, with string) { k.edits = append(k.edits, replacing(text, with)) }

func replacing(text, with string) edit {
	return func(spec *types.Kustomization) {
		for _, list := range []*[]string{
			&spec.Resources, &spec.Bases, &spec.Components, //nolint:staticcheck // Deprecated, and still in use.
			&spec.Generators, &spec.Transformers, &spec.Validators,
		} {
			*list = replaced(*list, text, with)
		}
		if with == "" {
			dropInput(spec, text)
		}
	}
}

func replaced(list []string, text, with string) []string {
	var kept []string
	for _, entry := range list {
		switch {
		case entry != text:
			kept = append(kept, entry)
		case with != "":
			kept = append(kept, with)
		}
	}
	return kept
}

// dropInput takes a file out of the fields where only a file can stand.
//
//nolint:staticcheck // Some of the fields are deprecated, and still in use.
func dropInput(spec *types.Kustomization, path string) {
	isPatch := func(patch types.Patch) bool { return patch.Path == path }
	spec.Crds = replaced(spec.Crds, path, "")
	spec.Configurations = replaced(spec.Configurations, path, "")
	spec.Patches = without(spec.Patches, isPatch)
	spec.PatchesJson6902 = without(spec.PatchesJson6902, isPatch)
	spec.PatchesStrategicMerge = without(spec.PatchesStrategicMerge, func(patch types.PatchStrategicMerge) bool { return string(patch) == path })
	spec.Replacements = without(spec.Replacements, func(r types.ReplacementField) bool { return r.Path == path })
	spec.OpenAPI = maps.Clone(spec.OpenAPI)
	maps.DeleteFunc(spec.OpenAPI, func(_, value string) bool { return value == path })
	spec.ConfigMapGenerator = slices.Clone(spec.ConfigMapGenerator)
	for i := range spec.ConfigMapGenerator {
		dropSource(&spec.ConfigMapGenerator[i].KvPairSources, path)
	}
	spec.SecretGenerator = slices.Clone(spec.SecretGenerator)
	for i := range spec.SecretGenerator {
		dropSource(&spec.SecretGenerator[i].KvPairSources, path)
	}
}

func dropSource(sources *types.KvPairSources, path string) {
	sources.EnvSources = replaced(sources.EnvSources, path, "")
	sources.FileSources = without(sources.FileSources, func(source string) bool { return source == path || strings.HasSuffix(source, "="+path) })
	if sources.EnvSource == path {
		sources.EnvSource = ""
	}
}

func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}
