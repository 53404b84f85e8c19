package helm

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A candidate is a value that a field may come from.
type candidate struct {
	path manifest.Path
	// isVerbatim says that it has the field's very text.
	isVerbatim bool
	// rank puts the likeliest first.
	rank []int
}

// candidatesFor returns the values that equal a field. For an edit to a string, such as an image, they are followed by
// those that make up the part of it which changed.
func (t *tracer) candidatesFor(object renderedObject, spot manifest.Spot) []candidate {
	field := object.value.At(spot.Path)
	if _, hasLeaf := firstLeaf(field); !hasLeaf {
		return nil
	}
	var found []candidate
	var search func(value manifest.Value, path manifest.Path)
	search = func(value manifest.Value, path manifest.Path) {
		switch {
		case isCopy(value, field):
			found = append(found, candidate{slices.Clone(path), value.Text() == field.Text(), object.rank(path, spot.Path)})
		case spot.Was.Kind() == manifest.String && value.IsSet() && isEditedPart(value.Text(), spot.Was.Str(), field.Str()):
			found = append(found, candidate{path: slices.Clone(path), rank: []int{1, -len(value.Text())}})
		}
		for step, child := range children(value) {
			// Each subchart has a copy of its parent's globals.
			if step != "global" || len(path) == 0 || !child.Equal(t.values().Get("global")) {
				search(child, append(path, step))
			}
		}
	}
	for key, value := range t.values().Entries() {
		search(value, manifest.Path{key})
	}
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(slices.Compare(a.rank, b.rank), cmp.Compare(t.distanceOf(a.path), t.distanceOf(b.path)))
	})
	return found
}

// distanceOf is less for a value that the release sets than for a default.
func (t *tracer) distanceOf(path manifest.Path) int {
	return cmp.Or(slices.IndexFunc(t.places(), func(p Place) bool { return p.Values.At(path).IsSet() })+1, len(t.places())+1)
}

// spotFor returns the spot in the values that stands for the one in the object.
func (c candidate) spotFor(field manifest.Spot) manifest.Spot {
	spot := manifest.Spot{Path: c.path, Key: field.Key && c.path[len(c.path)-1] == field.Path[len(field.Path)-1]}
	if c.isVerbatim {
		spot.Offset, spot.Length = field.Offset, field.Length
	}
	return spot
}

// children yields the entries of a mapping or the items of a list, each with the step that leads to it.
func children(value manifest.Value) iter.Seq2[any, manifest.Value] {
	return func(yield func(any, manifest.Value) bool) {
		for key, entry := range value.Entries() {
			if !yield(key, entry) {
				return
			}
		}
		for i, item := range value.Items() {
			if !yield(i, item) {
				return
			}
		}
	}
}

// isCopy reports whether two values are the same, be they quoted or not. Quantities are compared by value.
func isCopy(a, b manifest.Value) bool {
	switch {
	case !a.IsSet() || !b.IsSet():
		return false
	case max(a.Kind(), b.Kind()) >= manifest.List:
		return a.Equal(b)
	case a.Text() == b.Text():
		return true
	}
	first, err := quantity.Parse(b.Text())
	if err != nil {
		return false
	}
	second, err := quantity.Parse(a.Text())
	return err == nil && first.Cmp(second) == 0
}

// isEditedPart reports whether a text is in is, and there covers or touches what differs from was.
func isEditedPart(text, was, is string) bool {
	if text == "" || !strings.Contains(is, text) {
		return false
	}
	start := 0
	for start < min(len(was), len(is)) && was[start] == is[start] {
		start++
	}
	end := len(is)
	for shift := len(was) - len(is); end > start && end+shift > start && was[end+shift-1] == is[end-1]; {
		end--
	}
	if start == end {
		start, end = start-1, end+1 // Something was only taken out.
	}
	return strings.Contains(is[max(start-len(text)+1, 0):min(end+len(text)-1, len(is))], text)
}

// rank is lower for the path of a value that is more like a field's: first by the keys that both end in, and then by those
// that name the object or its template, as a component's do.
func (o renderedObject) rank(value, field manifest.Path) []int {
	shared := 0
	for shared < min(len(value), len(field)) && value[len(value)-1-shared] == field[len(field)-1-shared] {
		shared++
	}
	likeness := 2 * shared
	if shared == 0 && startAlike(value[len(value)-1], field[len(field)-1]) {
		likeness = 1
	}
	_, template, _ := strings.Cut(o.template, "/")
	names := strings.ToLower(template + " " + o.value.Get("metadata", "name").Text())
	strangers := 0
	for _, step := range value[:len(value)-max(shared, 1)] {
		if key, isKey := step.(string); isKey && strings.Contains(names, strings.ToLower(key)) {
			strangers--
		} else {
			strangers++
		}
	}
	return []int{-likeness, strangers}
}

// startAlike reports whether two keys are as alike as replicaCount and replicas.
func startAlike(a, b any) bool {
	const length = 6
	first, _ := a.(string)
	second, _ := b.(string)
	return min(len(first), len(second)) >= length && first[:length] == second[:length]
}
