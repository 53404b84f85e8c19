package kustomize

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// Limits on tracing, which is cheaper than building. Past them, objects keep the place they have.
const (
	maxTracedObjects        = 200_000
	maxTracedKustomizations = 20_000
	maxTracedNodes          = 20_000_000
	maxTracedBytes          = 512 << 20
	// maxGuesses bounds the pairs compared for objects whose names were changed in a way that is not modelled.
	maxGuesses = 250_000
	// maxCandidates bounds the documents of one file that are compared with one object.
	maxCandidates = 100
)

const originAnnotation = "config.kubernetes.io/origin"

// Trace points objects that kustomize rendered from dir at their sources. It needs no origin annotations, and uses those
// that there are. An object that comes from a missing remote or a plugin keeps its place. If it is only a guess that
// they came from dir, so does every object whose annotation names none of that build's files. Its errors are those of BuildFor.
func (l *Loader) Trace(ctx context.Context, dir string, objects []*manifest.Object, guessed bool) error {
	// Without a kustomization, the annotations are all that there is to go by.
	t := cmp.Or(l.Load(dir), &Kustomization{Dir: dir, loader: l, file: l.file(dir)}).tree()
	if guessed {
		objects = slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool {
			return !t.files[t.declaredIn(o, "path")] && !t.files[t.declaredIn(o, "configuredIn")]
		})
	}
	return t.trace(ctx, objects)
}

func (t *tree) trace(ctx context.Context, objects []*manifest.Object) error {
	if len(objects) == 0 || t.excess(size{maxTracedObjects, maxTracedKustomizations, maxTracedBytes, maxTracedNodes}) != "" {
		return nil
	}
	// The kustomize command tells a chart nothing about the cluster.
	if err := t.renderCharts(ctx, helm.Cluster{}); err != nil {
		return err
	}
	t.attach(objects, false)
	return nil
}

// HasOrigin reports whether kustomize has recorded in object where it came from.
func HasOrigin(object *manifest.Object) bool { return originOf(object.Value).IsSet() }

// isFromRepository reports whether the object's origin annotation names a remote base, to which its paths are relative.
func isFromRepository(object *manifest.Object) bool {
	return originOf(object.Value).Get("repo").IsSet()
}

func originOf(object manifest.Value) manifest.Value {
	text := object.Get("metadata", "annotations", originAnnotation).Str()
	if text == "" {
		return manifest.Value{}
	}
	origin, _ := document.ParseValue(originAnnotation, []byte(text))
	return origin
}

func (t *tree) plan() *plan {
	p := &plan{tree: t}
	p.resources = p.accumulate(t.root, nil, "")
	return p
}

// A pairing matches rendered objects with the resources that they came from.
type pairing struct {
	tree *tree
	// objects are those that have no resource yet.
	objects []*manifest.Object
	// resources holds each under its type and label, its type and name, and its type alone.
	resources map[pairingKey][]*resource
	taken     map[*resource]bool
	guesses   int
}

type pairingKey struct {
	kind, name string
	// namespace starts with a slash, unless any will do.
	namespace string
}

// attach pairs each object with the resource that it came from: by identity, then by kind and name, then by likeness.
// built says that objects are the whole of a build in process, so that each has a source in the tree.
func (t *tree) attach(objects []*manifest.Object, built bool) {
	p := &pairing{tree: t, resources: map[pairingKey][]*resource{}, taken: map[*resource]bool{}}
	p.objects = slices.Clone(objects)
	if !built && t.hasOmissions() {
		p.objects = slices.DeleteFunc(p.objects, isFromRepository)
	}
	for _, r := range t.plan().resources {
		id := r.id()
		kind := manifest.TypeOf(id.Group, id.Kind)
		keys := []pairingKey{{kind, id.Name, "/" + id.Namespace}, {kind, id.Name, ""}, {kind: kind}}
		if r.isLocal() {
			keys = keys[:1] // Only a function is given it.
		}
		for _, key := range keys {
			p.resources[key] = append(p.resources[key], r)
		}
	}
	for _, key := range []func(o *manifest.Object) pairingKey{
		func(o *manifest.Object) pairingKey { return pairingKey{o.Type(), o.Name, "/" + o.Namespace} },
		func(o *manifest.Object) pairingKey {
			return pairingKey{o.Type(), manifest.WithoutHash(o.Name), "/" + o.Namespace}
		},
		func(o *manifest.Object) pairingKey { return pairingKey{o.Type(), o.Name, ""} },
		func(o *manifest.Object) pairingKey { return pairingKey{o.Type(), manifest.WithoutHash(o.Name), ""} },
	} {
		p.pass(func(o *manifest.Object) []*resource { return p.free(key(o)) })
	}
	complete := built || !t.hasOmissions() && len(t.charts()) == 0 &&
		!slices.ContainsFunc(t.kustomizations, func(k *Kustomization) bool { return len(k.faults) > 0 })
	p.pass(func(o *manifest.Object) []*resource {
		declared := t.declaredIn(o, "path")
		return slices.DeleteFunc(p.free(pairingKey{kind: o.Type()}), func(r *resource) bool {
			if declared != nil && !built {
				return r.file != declared
			}
			return !complete && !strings.Contains(o.Name, r.ids[0].Name)
		})
	})
	for _, o := range p.objects {
		declared := t.declaredIn(o, "path")
		if f := cmp.Or(declared, t.declaredIn(o, "configuredIn")); f != nil && (declared == nil || !t.root.loader.TraceTo(o, f.path)) {
			o.Origin = manifest.RenderedFrom(f.name)
		}
	}
}

// free returns the resources under key that no object has taken.
func (p *pairing) free(key pairingKey) []*resource {
	all := p.resources[key]
	if p.guesses += max(len(all)-1, 0); len(all) > 1 && p.guesses > maxGuesses {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all), func(r *resource) bool { return p.taken[r] })
}

// pass gives each object the likeliest of its candidates.
func (p *pairing) pass(candidates func(o *manifest.Object) []*resource) {
	p.objects = slices.DeleteFunc(p.objects, func(o *manifest.Object) bool {
		best := likeliest(candidates(o), o)
		if best != nil {
			p.taken[best] = true
			o.Origin = p.tree.origin(best, o.Value)
			o.Remote = best.file.content.IsRemote()
		}
		return best != nil
	})
}

func likeliest(candidates []*resource, o *manifest.Object) *resource {
	if len(candidates) == 1 {
		return candidates[0]
	}
	var best *resource
	score := -1
	for _, r := range candidates {
		if s := likeness(r, o); s > score {
			best, score = r, s
		}
	}
	return best
}

// TraceTo points an object at the document that it came from in the file at path, and reports whether there is one. A
// field whose value differs there is reported at the document's first line.
func (l *Loader) TraceTo(o *manifest.Object, path string) bool {
	index := l.file(path).index()
	found := index[o.Type()+" "+o.Label()]
	if len(found) == 0 {
		found = index[o.Type()]
	}
	var candidates []*resource
	for _, n := range found {
		if len(candidates) < maxCandidates && (len(found) == 1 || strings.Contains(o.Name, n.name)) {
			candidates = append(candidates, &resource{source: n.node, ids: []resid.ResId{idOf(n.Value)}})
		}
	}
	best := likeliest(candidates, o)
	if best != nil {
		o.Origin = new(tree).origin(best, o.Value)
	}
	return best != nil
}

// declaredIn returns the file that a field of the object's origin annotation names, or nil if there is no such file.
func (t *tree) declaredIn(o *manifest.Object, field string) *file {
	if path := originOf(o.Value).Get(field).Str(); path != "" && !isFromRepository(o) {
		if t.root.loader.source.IsFile(t.fromOrigin(path)) {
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
