package kustomize

import (
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A field is a path in a rendered object whose writer is sought.
type field struct {
	resource *resource
	object   manifest.Value
	path     manifest.Path
	// value is absent when the question is who removed the field.
	value   manifest.Value
	history func() map[*operation]manifest.Value
}

// anyKey stands for any one step in field.is.
const anyKey = "*"

func (f *field) is(keys ...string) bool {
	return slices.EqualFunc(keys, f.path, func(key string, step any) bool { return key == anyKey || key == step })
}

// pathIn finds the field in v, another version of what the object has after the first skip steps of the path. It
// returns as much of the way as exists. Items of lists are found by what they are, since patches move them; if complete
// says that v has all of a list's items, one that was itself changed is found by its place.
func (f *field) pathIn(v manifest.Value, skip int, complete bool) (manifest.Path, bool) {
	var path manifest.Path
	rendered := f.object.At(f.path[:skip])
	for _, step := range f.path[skip:] {
		next := rendered.At(manifest.Path{step})
		if index, isIndex := step.(int); isIndex {
			step = counterpart(itemsOf(v), itemsOf(rendered), index, complete)
		}
		if v = v.At(manifest.Path{step}); v.Kind() == manifest.Absent {
			return path, false
		}
		path, rendered = append(path, step), next
	}
	return path, v.Kind() != manifest.Absent
}

// counterpart returns the index in items of rendered[index], or -1.
func counterpart(items, rendered []manifest.Value, index int, complete bool) int {
	if index < 0 || index >= len(rendered) {
		return -1
	}
	if index < len(items) && sameItem(rendered[index], items[index]) {
		return index
	}
	if i := slices.IndexFunc(items, func(item manifest.Value) bool { return sameItem(rendered[index], item) }); i >= 0 {
		return i
	}
	if index < len(items) && (complete || mergeKey(items[index]) == "") &&
		!slices.ContainsFunc(rendered, func(item manifest.Value) bool { return sameItem(item, items[index]) }) {
		return index
	}
	return -1
}

// same compares a value as kubectl reads it with one that went through kustomize, which takes yes for a string and
// drops the line break that ends a document.
func same(a, b manifest.Value) bool {
	return a.Equal(b) || a.IsSet() && b.IsSet() && max(a.Kind(), b.Kind()) < manifest.List &&
		strings.TrimRight(a.Written(), "\n") == strings.TrimRight(b.Written(), "\n")
}

// tracedOrigin locates the fields of a rendered object in the sources of its build.
type tracedOrigin struct {
	resource *resource
	object   manifest.Value
	tree     *tree
	history  func() map[*operation]manifest.Value
}

func (t *tree) origin(r *resource, object manifest.Value) manifest.Origin {
	return &tracedOrigin{resource: r, object: object, tree: t, history: sync.OnceValue(func() map[*operation]manifest.Value {
		after, _ := r.replay()
		return after
	})}
}

func (o *tracedOrigin) Start() manifest.Location {
	return o.tree.inRepository(o.resource.source.start())
}

// HasNameHash implements manifest.GeneratedOrigin.
func (o *tracedOrigin) HasNameHash() bool {
	name := o.object.Get("metadata", "name").Str()
	return o.resource.generator != nil && name != o.resource.id().Name && manifest.WithoutHash(name) != name
}

func (o *tracedOrigin) Locate(spot manifest.Spot) manifest.Location {
	location := o.trace(spot)
	// A patch, a generator or a one-line object may have a Secret's value on any of its lines.
	if o.object.ResemblesSecret() {
		location.Excerpt = ""
	}
	return o.tree.inRepository(o.tree.withoutSecrets(location))
}

func (o *tracedOrigin) field(path manifest.Path) *field {
	return &field{resource: o.resource, object: o.object, path: path, value: o.object.At(path), history: o.history}
}

func (o *tracedOrigin) trace(spot manifest.Spot) manifest.Location {
	depth := 0
	for v := o.object; depth < len(spot.Path); depth++ {
		if v = v.At(spot.Path[depth : depth+1]); v.Kind() == manifest.Absent {
			break
		}
	}
	if depth < len(spot.Path) {
		if w, found := o.removal(o.field(spot.Path[:depth+1])); found {
			return noted(w.at.locate(), "this patch removes it")
		}
		spot = manifest.Spot{Path: spot.Path[:depth], Key: true}
	}
	f := o.field(spot.Path)
	w, found := o.writer(f)
	switch {
	case !found && o.resource.generator != nil:
		return o.resource.generator.name.locate()
	case found && (f.value.Kind() >= manifest.List || same(w.value, f.value)):
		if !same(w.at.Value, f.value) {
			spot.Offset, spot.Length = 0, 0
		}
		// Only the value of a JSON patch or a replicas entry stands for the field; the key there is another one.
		spot.Key = spot.Key && (len(f.path) == 0 || len(w.at.path) > 0 && w.at.path[len(w.at.path)-1] == f.path[len(f.path)-1])
		return noted(w.at.narrow(spot), w.note)
	case found && isDerived(w.value.Text(), f.value.Text()):
		return w.at.locate()
	}
	return noted(o.resource.source.start(), "an overlay changed "+f.path.String())
}

// isDerived reports whether rendered is what a prefix, a suffix or a variable makes of source.
func isDerived(source, rendered string) bool {
	return strings.Contains(source, "$(") ||
		strings.ContainsFunc(source, func(r rune) bool { return r >= 'a' && r <= 'z' }) &&
			(source[0] < '0' || source[0] > '9') && strings.Contains(rendered, source)
}

func noted(location manifest.Location, note string) manifest.Location {
	if note != "" {
		location.Note = note
	}
	return location
}

// removal finds the patch that took away a field which the object lacks.
func (o *tracedOrigin) removal(f *field) (write, bool) {
	for _, s := range slices.Backward(o.resource.steps) {
		if w, found := s.wrote(f); found && w.value.Kind() == manifest.Absent {
			_, had := f.pathIn(o.resource.source.Value, 0, true)
			return w, had
		}
	}
	return write{}, false
}

// writer finds the last place that gave the field its value. For a mapping or list that several places added to, and
// for the name of a list's item, which every patch repeats, it finds the first.
func (o *tracedOrigin) writer(f *field) (write, bool) {
	if len(f.path) == 0 {
		return write{at: o.resource.source, value: f.value}, o.resource.generator == nil
	}
	last := len(f.path) - 1
	_, inItem := f.path[max(last-1, 0)].(int)
	isName := inItem && f.path[last] == mergeKey(o.object.At(f.path[:last]))
	var writes []write
	replaced := false
	for _, s := range slices.Backward(o.resource.steps) {
		w, found := s.wrote(f)
		if !found {
			continue
		}
		if same(w.value, f.value) && (!isName || w.whole) {
			return w, true
		}
		if w.value.Kind() != manifest.Absent {
			writes = append(writes, w)
		}
		if replaced = w.whole; replaced {
			break
		}
	}
	if path, found := f.pathIn(o.resource.source.Value, 0, len(writes) == 0); found && !replaced && o.resource.generator == nil {
		at := o.resource.source.at(path...)
		if writes = append(writes, write{at: at, value: at.Value}); same(at.Value, f.value) {
			return writes[len(writes)-1], true
		}
	}
	switch {
	case len(writes) == 0:
		return o.container(f)
	case f.value.Kind() >= manifest.List || isName:
		return writes[len(writes)-1], true
	}
	return writes[0], true
}

// container finds the writer of a mapping that nobody wrote, because a step made it on the way to one of its entries.
func (o *tracedOrigin) container(f *field) (write, bool) {
	for key := range f.value.Entries() {
		return o.writer(o.field(f.path.With(key)))
	}
	return write{}, false
}
