package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
)

// field is a scalar of an object that differs from the base. On a side that lacks it, its value is absent.
type field struct {
	object        *manifest.Object
	path          manifest.Path
	before, after manifest.Value
}

// name returns the field's own key.
func (f field) name() string {
	for _, step := range slices.Backward(f.path) {
		if key, ok := step.(string); ok {
			return key
		}
	}
	return ""
}

// under reports whether any of the keys leads to the field.
func (f field) under(keys ...string) bool {
	return slices.ContainsFunc(f.path, func(step any) bool {
		key, ok := step.(string)
		return ok && slices.Contains(keys, key)
	})
}

// figures returns the field's values as numbers, and whether it now holds a number or quantity.
func (f field) figures() (before, after float64, ok bool) {
	was, _ := quantity.Parse(f.before.Text()) // What was no figure counts as none.
	is, err := quantity.Parse(f.after.Text())
	return was.AsApproximateFloat64(), is.AsApproximateFloat64(), err == nil
}

// changed returns the fields of the objects that differ from the base. Against a baseline, that is all of them.
// A snapshot is not the user's to edit, and has none.
func (p *pair) changed(objects ...*manifest.Object) []field {
	var all []field
	for _, o := range objects {
		fields, known := p.diffs[o]
		if !known && !o.Snapshot {
			var before manifest.Value
			if earlier := p.earlierSelf(o); earlier != nil {
				before = earlier.Value
			}
			diff(before, o.Value, nil, func(path manifest.Path, before, after manifest.Value) {
				fields = append(fields, field{o, slices.Clone(path), before, after})
			})
			p.diffs[o] = fields
		}
		all = append(all, fields...)
	}
	return all
}

// earlierSelf returns an object as the base had it, or nil. One that took the place of another of its type in the same
// file was renamed or moved to another namespace, and most of its lines are not in the diff.
func (p *pair) earlierSelf(o *manifest.Object) *manifest.Object {
	if instance := o.Instance(); instance != nil {
		return earlierPart(o, p.earlierSelf(instance))
	}
	sameType := func(objects []*manifest.Object, o *manifest.Object) int {
		return slices.IndexFunc(objects, func(other *manifest.Object) bool { return other.Type() == o.Type() })
	}
	if i := sameType(p.before.labelled(o.Label()), o); i >= 0 {
		return p.before.labelled(o.Label())[i]
	}
	if p.renamed != nil {
		return p.renamed[o]
	}
	slot := func(o *manifest.Object) [2]string { return [2]string{o.Type(), o.Origin.Start().File} }
	gone := map[[2]string][]*manifest.Object{}
	for _, earlier := range p.before.objects {
		if sameType(p.after.labelled(earlier.Label()), earlier) < 0 {
			gone[slot(earlier)] = append(gone[slot(earlier)], earlier)
		}
	}
	p.renamed = map[*manifest.Object]*manifest.Object{}
	for _, later := range p.after.objects {
		if waiting := gone[slot(later)]; len(waiting) > 0 && sameType(p.before.labelled(later.Label()), later) < 0 {
			p.renamed[later], gone[slot(later)] = waiting[0], waiting[1:]
		}
	}
	return p.renamed[o]
}

// earlierPart finds a part among those of its instance at the base, which may have had another name.
func earlierPart(part, earlier *manifest.Object) *manifest.Object {
	if earlier == nil {
		return nil
	}
	name := strings.Replace(part.Name, part.Instance().Name, earlier.Name, 1)
	if i := slices.IndexFunc(earlier.Parts, func(other *manifest.Object) bool { return other.Name == name }); i >= 0 {
		return earlier.Parts[i]
	}
	return nil
}

// diff visits the scalars that differ. List items are paired by name where they have one. An item that is gone has no
// place in the new list, and is passed over.
func diff(before, after manifest.Value, path manifest.Path, visit func(path manifest.Path, before, after manifest.Value)) {
	switch {
	case before == after:
	case after.Kind() == manifest.Map || !after.IsSet() && before.Kind() == manifest.Map:
		earlier := maps.Collect(before.Entries())
		for key, value := range after.Entries() {
			diff(earlier[key], value, append(path, key), visit)
			delete(earlier, key)
		}
		for key, value := range before.Entries() {
			if _, removed := earlier[key]; removed {
				diff(value, manifest.Value{}, append(path, key), visit)
			}
		}
	case after.Kind() == manifest.List:
		earlier := map[any]manifest.Value{}
		for i, item := range before.Items() {
			earlier[itemKey(i, item)] = item
		}
		for i, item := range after.Items() {
			diff(earlier[itemKey(i, item)], item, append(path, i), visit)
		}
	case !before.Equal(after):
		visit(path, before, after)
	}
}

func itemKey(index int, item manifest.Value) any {
	for _, name := range []manifest.Value{item.Get("name"), item.Get("id"), item.Get("metadata", "name")} {
		if name.Str() != "" {
			return name.Str()
		}
	}
	return index
}

// best returns the field with the highest score above zero, the first among equals, or nil.
func best(fields []field, score func(field) float64) *field {
	var winner *field
	highest := 0.0
	for i := range fields {
		if s := score(fields[i]); s > highest {
			winner, highest = &fields[i], s
		}
	}
	return winner
}

// named scores the fields with these keys, the earlier key higher.
func named(keys ...string) func(field) float64 {
	return func(f field) float64 {
		if i := slices.Index(keys, f.name()); i >= 0 && f.after.IsSet() {
			return float64(len(keys) - i)
		}
		return 0
	}
}

// beneath scores the fields under any of these keys, those that still have a line higher.
func beneath(keys ...string) func(field) float64 {
	return func(f field) float64 {
		switch {
		case !f.under(keys...) || f.under("status", "annotations"):
			return 0
		case f.after.IsSet():
			return 2
		default:
			return 1
		}
	}
}

// sizing scores the fields that give an amount of a quota key's resource. Those of the key's own section come first,
// since the other section matters only as a default; then the largest rise wins.
func sizing(key string) func(field) float64 {
	section, name := splitKey(key)
	own := map[string][]string{"requests": {"requests", "defaultRequest"}, "limits": {"limits", "default"}}[section]
	return func(f field) float64 {
		before, after, isFigure := f.figures()
		if f.name() != name || isFigure && after <= before || len(f.path) < 2 {
			return 0
		}
		// An expression, or a figure that was taken away, ranks below any rise.
		score := 1e-12
		if isFigure {
			score = after - before
		}
		if parent, _ := f.path[len(f.path)-2].(string); slices.Contains(own, parent) {
			score *= 1e40
		}
		return score
	}
}

// growing scores the fields of an object whose meaning only its own declaration or template knows. A figure that grew
// by a larger factor comes first, then other text, such as a preset's name.
func growing(key string) func(field) float64 {
	_, name := splitKey(key)
	others := slices.DeleteFunc([]string{"cpu", "memory", "storage"}, func(other string) bool { return other == name })
	if slices.Contains([]string{"cpu", "memory"}, name) {
		others = append(others, "size")
	}
	return func(f field) float64 {
		switch before, after, isFigure := f.figures(); {
		case f.path[0] != "spec":
			return 0
		case slices.Contains(others, f.name()) || !f.after.IsSet() || isFigure && after <= before:
			return 0.5
		case isFigure && before > 0:
			return 2 + after/before
		case f.name() == name || f.name() == "replicas":
			return 3
		case isFigure || slices.Contains([]string{"resourcesPreset", "instanceType"}, f.name()):
			return 2
		default:
			return 1
		}
	}
}
