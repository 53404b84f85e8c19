package operator

import (
	"cmp"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// origin leads from a field of a part to the field of the instance that gave its value. It finds that by changing one
// field of the instance at a time and evaluating again, so it knows nothing of any declaration and costs nothing until asked.
type origin struct {
	kind     *kind
	instance *manifest.Object
	slot     slot
	// traced has the answers so far, by path.
	traced map[string]manifest.Path
	// tooCostly says that the part lies beyond what one question may cost.
	tooCostly bool
}

// Start implements manifest.Origin.
func (o *origin) Start() manifest.Location { return o.instance.Origin.Start() }

// Locate implements manifest.Origin.
func (o *origin) Locate(spot manifest.Spot) manifest.Location {
	return o.instance.Origin.Locate(o.Trace(spot))
}

// Trace implements manifest.PartOrigin.
func (o *origin) Trace(spot manifest.Spot) manifest.Spot {
	o.kind.mutex.Lock()
	defer o.kind.mutex.Unlock()
	key := spot.Path.String()
	path, known := o.traced[key]
	if !known {
		if o.traced == nil {
			o.traced = map[string]manifest.Path{}
		}
		path = o.trace(spot.Path)
		o.traced[key] = path
	}
	return manifest.Spot{Path: path, Key: spot.Key && commonEnd(path, spot.Path) > 0, Traced: len(path) > 1}
}

func (o *origin) trace(path manifest.Path) manifest.Path {
	whole := manifest.Path{"spec"}
	if len(path) < 2 || path[0] != "spec" || o.tooCostly {
		return whole
	}
	t := tracer{origin: o, value: visible(o.instance)}
	t.spec, t.fields = t.specFor(t.value), scalars(fieldsOf(t.value))
	o.tooCostly = !t.spec.IsSet()
	// Where a field does not exist, its deepest existing ancestor stands in.
	within := path[1:]
	for len(within) > 0 && !t.spec.At(within).IsSet() {
		within = within[:len(within)-1]
	}
	if len(within) == 0 {
		return whole
	}
	if found := t.source(within); len(found) > 0 {
		return found
	}
	return whole
}

// tracer answers one question. Its paths into the part start at the part's spec.
type tracer struct {
	*origin
	value, spec manifest.Value
	fields      []field
}

// specFor returns the spec that the part has if the instance is value. It is absent if there is no such part.
func (t *tracer) specFor(value manifest.Value) manifest.Value {
	e := t.kind.evaluate(t.instance, value, freeCost)
	i := slices.IndexFunc(e.parts, func(p part) bool { return p.slot == t.slot })
	if i < 0 {
		return manifest.Value{}
	}
	return e.parts[i].spec("")
}

// source returns the field that gave the value at a path, or nil.
func (t *tracer) source(path manifest.Path) manifest.Path {
	value := t.spec.At(path)
	if value.Kind() < manifest.List {
		return t.sourceOfScalar(field{value, path})
	}
	// A collection comes from where a scalar in it does, at best one that was copied with all that lies between them.
	var nearest manifest.Path
	written := map[string]bool{}
	for _, f := range t.fields {
		written[f.Text()] = true
	}
	leaves := slices.DeleteFunc(scalars(fieldsBelow(value, path)), func(leaf field) bool { return !written[leaf.Text()] })
	for _, leaf := range leaves[:min(len(leaves), maxSuspects)] {
		from := t.sourceOfScalar(leaf)
		if len(from) == 0 || from[0] != "spec" {
			continue
		}
		depth, common := len(leaf.path)-len(path), commonEnd(from[1:], leaf.path)
		if common >= depth {
			return from[:len(from)-depth]
		}
		if nearest == nil {
			nearest = from[:len(from)-max(common, 1)]
		}
	}
	return nearest
}

func (t *tracer) sourceOfScalar(target field) manifest.Path {
	// A count may be worked out from other numbers. Anything else is looked for only as a copy.
	isCounted := len(target.path) == 1 && target.Kind() == manifest.Number
	suspects := slices.DeleteFunc(slices.Clone(t.fields), func(f field) bool {
		return f.Text() != target.Text() && (!isCounted || f.Kind() != manifest.Number)
	})
	likelihood := func(f field) int {
		if f.Text() != target.Text() {
			return -1
		}
		return commonEnd(f.path, target.path)
	}
	// Among equals, the items of a list most likely give the parts in their order.
	isOwnItem := func(f field) int {
		if i := slices.IndexFunc(f.path, isIndex); i >= 0 && f.path[i] != t.slot.item {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(suspects, func(a, b field) int {
		return cmp.Or(cmp.Compare(likelihood(b), likelihood(a)), cmp.Compare(isOwnItem(b), isOwnItem(a)))
	})
	for _, suspect := range suspects[:min(len(suspects), 2*maxSuspects)] {
		if result := t.specFor(t.value.With(suspect.path, marked(suspect.Value))).At(target.path); result.IsSet() && !result.Equal(target.Value) {
			return suspect.path
		}
	}
	return nil
}

// marked returns another value of the same type. A quantity or a percentage stays one.
func marked(v manifest.Value) manifest.Value {
	n, isWhole := v.Int()
	switch {
	case isWhole:
		return number(n + 1)
	case v.Kind() == manifest.Bool:
		opposite, _ := manifest.ValueOf(!v.IsTrue()) // A boolean always converts.
		return opposite
	case v.Kind() == manifest.Number:
		return number(1)
	default:
		return manifest.StringValue("1" + v.Text())
	}
}

func isIndex(step any) bool {
	_, ok := step.(int)
	return ok
}

// commonEnd counts the last steps in which two paths agree. Any two indexes do, since lists are merged.
func commonEnd(a, b manifest.Path) int {
	n := 0
	for ; n < min(len(a), len(b)); n++ {
		if x, y := a[len(a)-1-n], b[len(b)-1-n]; x != y && (!isIndex(x) || !isIndex(y)) {
			break
		}
	}
	return n
}

// field is a value that is set, and its place.
type field struct {
	manifest.Value
	path manifest.Path
}

// key returns the last key on the way to the field.
func (s field) key() string {
	for _, step := range slices.Backward(s.path) {
		if key, ok := step.(string); ok {
			return key
		}
	}
	return ""
}

// fieldsOf returns the fields of an instance that its author can give a part.
func fieldsOf(instance manifest.Value) []field {
	var all []field
	for _, path := range []manifest.Path{{"spec"}, {"metadata", "labels"}, {"metadata", "annotations"}} {
		all = append(all, fieldsBelow(instance.At(path), path)...)
	}
	return all
}

func fieldsBelow(v manifest.Value, path manifest.Path) []field {
	if !v.IsSet() {
		return nil
	}
	all := []field{{v, path}}
	for key, child := range v.Entries() {
		all = append(all, fieldsBelow(child, path.With(key))...)
	}
	for i, item := range v.Items() {
		all = append(all, fieldsBelow(item, path.With(i))...)
	}
	return all
}

func (s field) isCollection() bool { return s.Kind() >= manifest.List }

func scalars(fields []field) []field { return slices.DeleteFunc(fields, field.isCollection) }
