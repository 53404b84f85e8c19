package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A mergePatch is one document of a strategic merge patch.
type mergePatch struct {
	patch node
	id    resid.ResId
	// target is nil for a patch that is aimed by its own identity.
	target  *selector
	options types.PatchArgs
}

func (s *mergePatch) apply(r *resource) bool {
	if s.target == nil && !r.was(s.id) || s.target != nil && !s.target.matches(r, r.ids[0], r.id()) {
		return false
	}
	id := r.id()
	if s.options.AllowNameChange {
		id.Name = s.id.Name
	}
	if s.options.AllowKindChange {
		id.Kind = s.id.Kind
	}
	if id != r.id() {
		r.ids = append(r.ids, id)
	}
	r.merge("labels", s.patch.Get("metadata", "labels"))
	r.merge("annotations", s.patch.Get("metadata", "annotations"))
	r.deleted = isDeletion(s.patch.Value)
	return true
}

func isDeletion(v manifest.Value) bool {
	return v.Kind() == manifest.Null || v.Get("$patch").Str() == "delete"
}

func (s *mergePatch) wrote(f *field) (write, bool) {
	// These only say which object is meant.
	if f.is("apiVersion") || f.is("kind") && !s.options.AllowKindChange || f.is("metadata") ||
		f.is("metadata", "namespace") || f.is("metadata", "name") && !s.options.AllowNameChange {
		return write{}, false
	}
	path, found := f.pathIn(s.patch.Value, 0, false)
	at := s.patch.at(path...)
	if found && isDeletion(at.Value) {
		return write{at: at, whole: true}, true
	}
	return write{at: at, value: at.Value, whole: at.Get("$patch").Str() == "replace"}, found
}

// replay returns the object after the patch, exact only in which items its lists have and in what order.
func (s *mergePatch) replay(object manifest.Value) manifest.Value {
	group := manifest.GroupOf(object.Get("apiVersion").Str())
	return merged(object, s.patch.Value, !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io"))
}

// merged merges patch into old. Lists are merged only in built-in kinds, and the patch's items then come first.
func merged(old, patch manifest.Value, builtin bool) manifest.Value {
	if patch.Kind() == manifest.Map && patch.Get("$patch").Str() != "replace" {
		for key, value := range patch.Entries() {
			if isDeletion(value) {
				old = old.With(manifest.Path{key}, manifest.Value{})
			} else {
				old = old.With(manifest.Path{key}, merged(old.Get(key), value, builtin))
			}
		}
		return old
	}
	if !builtin || mergeKey(patch.Index(0)) == "" {
		return patch
	}
	var items []manifest.Value
	rest := itemsOf(old)
	for _, item := range patch.Items() {
		var before manifest.Value
		if i := slices.IndexFunc(rest, func(other manifest.Value) bool { return sameItem(item, other) }); i >= 0 {
			before = rest[i]
			rest = slices.Delete(rest, i, i+1)
		}
		if !isDeletion(item) {
			items = append(items, merged(before, item, builtin))
		}
	}
	return listOf(append(items, rest...))
}

// mergeKey returns the key that identifies an item of a list, or "". These are the keys that Kubernetes merges by.
func mergeKey(item manifest.Value) string {
	for _, key := range []string{"mountPath", "devicePath", "containerPort", "port", "name", "ip", "topologyKey"} {
		if item.Get(key).Text() != "" {
			return key
		}
	}
	return ""
}

func sameItem(a, b manifest.Value) bool {
	if key := mergeKey(a); key != "" {
		return a.Get(key).Text() == b.Get(key).Text()
	}
	return same(a, b)
}

func itemsOf(list manifest.Value) []manifest.Value {
	var items []manifest.Value
	for _, item := range list.Items() {
		items = append(items, item)
	}
	return items
}

func listOf(items []manifest.Value) manifest.Value {
	var b manifest.Builder
	list := b.Open(manifest.List)
	for _, item := range items {
		b.Value(item)
	}
	b.Close(list)
	return b.Finish()
}
