package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/document"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Limits on tracing, which is cheaper than building. Past them, objects keep the place they have.
const (
	maxTracedObjects        = 200_000
	maxTracedKustomizations = 20_000
	maxTracedBytes          = 512 << 20
	// maxGuesses bounds the pairs compared for objects whose names were changed in a way that is not modelled.
	maxGuesses = 250_000
)

const originAnnotation = "config.kubernetes.io/origin"

// Trace points objects that kustomize rendered from k at their sources. It needs no origin annotations, and uses those
// that there are. An object that comes from a remote base or a plugin keeps its place. If it is only a guess that
// they came from k, so does every object whose annotation names none of k's files.
func (k *Kustomization) Trace(objects []*manifest.Object, guessed bool) {
	t := k.tree()
	if guessed {
		objects = slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool {
			return t.declaredIn(o, "path") == nil && t.declaredIn(o, "configuredIn") == nil
		})
	}
	if t.excess(size{maxTracedObjects, maxTracedKustomizations, maxTracedBytes}) == "" {
		t.attach(objects, false)
	}
}

// HasOrigin reports whether kustomize has recorded in object where it came from.
func HasOrigin(object *manifest.Object) bool { return originOf(object).IsSet() }

func originOf(object *manifest.Object) manifest.Value {
	text := object.Value.Get("metadata", "annotations", originAnnotation).Str()
	if text == "" {
		return manifest.Value{}
	}
	origin, _ := document.ParseValue(originAnnotation, []byte(text))
	return origin
}

func (t *tree) plan() *plan {
	p := &plan{}
	p.resources = p.accumulate(t.root, nil)
	return p
}

// attach pairs each object with the resource that it came from: by identity, then by kind and name, then by likeness.
// built says that objects are the whole of a build in process, so that each has a source in the tree.
func (t *tree) attach(objects []*manifest.Object, built bool) {
	type key struct{ kind, namespace, name string }
	waiting := map[key][]*resource{}
	for _, r := range t.plan().resources {
		if id := r.id(); !built || !r.isLocal() {
			kind := manifest.TypeOf(id.Group, id.Kind)
			for _, k := range []key{{kind, "=" + id.Namespace, id.Name}, {kind, "", id.Name}, {kind: kind}} {
				waiting[k] = append(waiting[k], r)
			}
		}
	}
	taken, guesses := map[*resource]bool{}, 0
	pass := func(candidates func(o *manifest.Object) []*resource) {
		objects = slices.DeleteFunc(objects, func(o *manifest.Object) bool {
			var best *resource
			found := slices.DeleteFunc(slices.Clone(candidates(o)), func(r *resource) bool { return taken[r] })
			if len(found) > 0 {
				best = found[0]
			}
			if guesses += max(len(found)-1, 0); len(found) > 1 && guesses < maxGuesses {
				best = slices.MaxFunc(found, func(a, b *resource) int { return likeness(a, o) - likeness(b, o) })
			}
			if best != nil {
				taken[best], o.Origin = true, t.origin(best, o.Value)
			}
			return best != nil
		})
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool { return !built && originOf(o).Get("repo").IsSet() })
	for _, anyNamespace := range []bool{false, true} {
		for _, name := range []func(string) string{strings.Clone, withoutHash} {
			pass(func(o *manifest.Object) []*resource {
				if anyNamespace {
					return waiting[key{o.Type(), "", name(o.Name)}]
				}
				return waiting[key{o.Type(), "=" + o.Value.Get("metadata", "namespace").Str(), name(o.Name)}]
			})
		}
	}
	complete := built || !slices.ContainsFunc(t.kustomizations, func(k *Kustomization) bool { return len(k.faults) > 0 })
	pass(func(o *manifest.Object) []*resource {
		if guesses += len(waiting[key{kind: o.Type()}]); guesses > maxGuesses {
			return nil
		}
		declared := t.declaredIn(o, "path")
		return slices.DeleteFunc(slices.Clone(waiting[key{kind: o.Type()}]), func(r *resource) bool {
			if declared != nil && !built {
				return r.file != declared
			}
			return !complete && !strings.Contains(o.Name, r.ids[0].Name)
		})
	})
	for _, o := range objects {
		for _, field := range []string{"path", "configuredIn"} {
			if f := t.declaredIn(o, field); f != nil {
				o.Origin = manifest.RenderedFrom(f.name)
			}
		}
	}
}

// declaredIn returns the file of the tree that a field of the object's origin annotation names, or nil.
func (t *tree) declaredIn(o *manifest.Object, field string) *file {
	if path := originOf(o).Get(field).Str(); path != "" {
		if f := t.root.loader.file(filepath.Join(t.root.Dir, path)); t.files[f] {
			return f
		}
	}
	return nil
}

// likeness counts what a source has in common with an object.
func likeness(r *resource, o *manifest.Object) int {
	n := sharedScalars(r.source.Value, o.Value)
	if strings.Contains(o.Name, r.ids[0].Name) {
		n += len(r.ids[0].Name)
	}
	return n
}

func sharedScalars(a, b manifest.Value) int {
	if a.Kind() < manifest.List && a.Equal(b) {
		return 1
	}
	n := 0
	for key, value := range a.Entries() {
		n += sharedScalars(value, b.Get(key))
	}
	for i, item := range a.Items() {
		n += sharedScalars(item, b.Index(i))
	}
	return n
}
