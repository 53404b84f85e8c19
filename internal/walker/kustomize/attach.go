package kustomize

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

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
			return !t.files[t.declaredIn(o, "path")] && !t.files[t.declaredIn(o, "configuredIn")]
		})
	}
	t.trace(objects)
}

func (t *tree) trace(objects []*manifest.Object) {
	if t.excess(size{maxTracedObjects, maxTracedKustomizations, maxTracedBytes}) == "" {
		t.attach(objects, false)
	}
}

// HasOrigin reports whether kustomize has recorded in object where it came from.
func HasOrigin(object *manifest.Object) bool { return originOf(object.Value).IsSet() }

func originOf(object manifest.Value) manifest.Value {
	text := object.Get("metadata", "annotations", originAnnotation).Str()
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
	objects = slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool { return !built && originOf(o.Value).Get("repo").IsSet() })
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
		declared := t.declaredIn(o, "path")
		if f := cmp.Or(declared, t.declaredIn(o, "configuredIn")); f != nil && (declared == nil || !t.root.loader.TraceTo(o, f.path)) {
			o.Origin = manifest.RenderedFrom(f.name)
		}
	}
}

// TraceTo points an object at the document that it came from in the file at path, and reports whether there is one. A
// field whose value differs there is reported at the document's first line.
func (l *Loader) TraceTo(o *manifest.Object, path string) bool {
	var best *resource
	index := l.file(path).index()
	score, candidates := 0, index[o.Type()+" "+o.Label()]
	if len(candidates) == 0 {
		candidates = index[o.Type()]
	}
	for _, n := range candidates {
		if len(candidates) > 1 && !strings.Contains(o.Name, n.name) {
			continue
		}
		r := &resource{source: n.node, ids: []resid.ResId{idOf(n.Value)}}
		if s := likeness(r, o); best == nil || s > score {
			best, score = r, s
		}
	}
	if best != nil {
		o.Origin = new(tree).origin(best, o.Value)
	}
	return best != nil
}

// declaredIn returns the file that a field of the object's origin annotation names, or nil if there is no such file.
func (t *tree) declaredIn(o *manifest.Object, field string) *file {
	if path := originOf(o.Value).Get(field).Str(); path != "" {
		if info, err := os.Stat(t.fromOrigin(path)); err == nil && info.Mode().IsRegular() {
			return t.root.loader.file(t.fromOrigin(path))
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
