package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// redactedChange stands in for a value that is not shown, and is not what it was.
const redactedChange = "<redacted, changed>"

// A view is a field as it is, and as it may be shown.
type view struct{ actual, shown manifest.Value }

// marked returns what is shown of the later field, with a mark on each hidden value that has changed.
func marked(before, after view) manifest.Value {
	kind := after.shown.Kind()
	switch {
	case before.shown.Kind() != kind, before.actual.Equal(after.actual):
		return after.shown
	case kind == manifest.String:
		return manifest.StringValue(markedText(before, after))
	case kind < manifest.List:
		return after.shown
	}
	var b manifest.Builder
	collection := b.Open(kind)
	earlierItems, laterItems := before.items(), after.items()
	for i, item := range laterItems {
		b.Value(marked(earlierItem(earlierItems, item, i), item))
	}
	earlierFields, laterFields := before.fields(), after.fields()
	for key := range after.shown.Entries() {
		b.Key(key)
		b.Value(marked(earlierFields[key], laterFields[key]))
	}
	b.Close(collection)
	return b.Finish()
}

func (v view) fields() map[string]view {
	actual, fields := maps.Collect(v.actual.Entries()), map[string]view{}
	for key, shown := range v.shown.Entries() {
		fields[key] = view{actual[key], shown}
	}
	return fields
}

func (v view) items() []view {
	var items []view
	for _, shown := range v.shown.Items() {
		items = append(items, view{shown: shown})
	}
	for i, actual := range v.actual.Items() {
		if i < len(items) {
			items[i].actual = actual
		}
	}
	return items
}

// earlierItem returns the item that is equal to a later one, or else has its name, or else its place.
func earlierItem(earlier []view, item view, place int) view {
	i := slices.IndexFunc(earlier, func(other view) bool { return other.actual == item.actual })
	if name := nameOfItem(item.actual); i < 0 && name != "" {
		i, place = slices.IndexFunc(earlier, func(other view) bool { return nameOfItem(other.actual) == name }), len(earlier)
	}
	switch {
	case i >= 0:
		return earlier[i]
	case place < len(earlier):
		return earlier[place]
	}
	return view{}
}

// nameOfItem also serves for a whole manifest within another.
func nameOfItem(item manifest.Value) string {
	if name := item.Get("metadata", "name").Str(); name != "" {
		return item.Get("kind").Str() + "/" + name
	}
	return item.Get("name").Str()
}

// markedText marks the lines that are shown as they were, although they are not. Where a hidden value has lines of its
// own, only the whole text can be compared.
func markedText(before, after view) string {
	mark := strings.NewReplacer(manifest.Redacted, redactedChange, hashMark, "-<new hash>").Replace
	shown, actual := strings.Split(after.shown.Str(), "\n"), strings.Split(after.actual.Text(), "\n")
	if len(shown) == 1 || len(shown) != len(actual) {
		if before.shown.Str() == after.shown.Str() {
			return mark(after.shown.Str())
		}
		return after.shown.Str()
	}
	wasShown, wasActual := strings.Split(before.shown.Str(), "\n"), strings.Split(before.actual.Text(), "\n")
	for i, line := range shown {
		if line != actual[i] && slices.Contains(wasShown, line) && !slices.Contains(wasActual, actual[i]) {
			shown[i] = mark(line)
		}
	}
	return strings.Join(shown, "\n")
}
