package update

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	kjson "sigs.k8s.io/json"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// maxShown is how many characters of a value a report repeats.
const maxShown = 80

// Comparison is an object of a built-in kind, and its earlier copy, as the API server would store them.
type Comparison struct {
	Before manifest.Value `json:"before"`
	After  manifest.Value `json:"after"`
	// Fields are in the order in which they are written, and then come those that were removed.
	Fields []Field `json:"fields"`
}

// Field is a value that a change adds, removes or replaces.
type Field struct {
	// Path leads to it in the stored object, and At in the manifest. Name is At as text.
	Path manifest.Path `json:"path"`
	At   manifest.Path `json:"at"`
	Name string        `json:"name"`
	// Was and Is are short JSON texts. They are empty on a side that lacks the value, and Redacted for a Secret's.
	Was string `json:"was"`
	Is  string `json:"is"`
}

// Compare returns how an object differs from its earlier copy. It returns nil if there is no such copy, if no field of
// the kind is fixed, or if either copy does not decode. An error is a mistake in the table of defaults.
func (c *Change) Compare(later *manifest.Object) (*Comparison, error) {
	earlier := c.Earlier(later.Identity())
	if earlier == nil {
		return nil, nil
	}
	pair, err := decodePair(earlier, later)
	if pair == nil || pair.earlierHasUnknownField {
		return nil, err
	}
	found := pair.differences()
	if live := c.Live(later.Identity()); live != nil {
		livePair, err := decodePair(live, later)
		if err != nil {
			return nil, err
		}
		found = stillDiffering(found, livePair)
	}
	found = slices.DeleteFunc(found, func(d difference) bool { return !isWritten(earlier, d.path) && !isWritten(later, d.path) })
	return &Comparison{Before: valueOf(pair.before), After: valueOf(pair.after), Fields: fieldsOf(found, earlier, later)}, nil
}

// typedPair is two copies of an object, decoded and with their defaults.
type typedPair struct {
	before, after          any
	unknown                unknowns
	earlierHasUnknownField bool
}

// decodePair returns nil if the copies cannot be compared.
func decodePair(earlier, later *manifest.Object) (*typedPair, error) {
	pair := &typedPair{before: newTyped(earlier), after: newTyped(later)}
	if pair.before == nil || earlier.APIVersion != later.APIVersion {
		return nil, nil
	}
	strictErrs, beforeErr := pair.decode(earlier, pair.before)
	_, afterErr := pair.decode(later, pair.after)
	if decodes := beforeErr == nil && afterErr == nil; !decodes {
		return nil, nil
	}
	pair.earlierHasUnknownField = len(strictErrs) > 0 && !isPartial(pair.before)
	resolveAliases(pair.before, pair.after)
	table, err := constantDefaults()
	for _, typed := range []any{pair.before, pair.after} {
		if err == nil {
			err = table.setDefaults(reflect.ValueOf(typed))
		}
	}
	if err != nil {
		return nil, err
	}
	return pair, nil
}

func (p *typedPair) decode(o *manifest.Object, into any) (strictErrs []error, err error) {
	// SOPS takes its own field out when it decrypts.
	written := o.Value.With(manifest.Path{"sops"}, manifest.Value{})
	text, err := json.Marshal(p.unknown.mask(written.Any(), nil))
	if err != nil {
		return nil, err
	}
	return kjson.UnmarshalStrict(text, into)
}

func (p *typedPair) differences() []difference {
	return slices.DeleteFunc(diff(p.before, p.after, nil), func(d difference) bool { return p.unknown.cover(d.path) })
}

// stillDiffering drops the differences that are none between the cluster's copy and the later one. They undo a change
// that never applied.
func stillDiffering(found []difference, live *typedPair) []difference {
	if live == nil {
		return found
	}
	fromLive := live.differences()
	return slices.DeleteFunc(found, func(d difference) bool {
		return !slices.ContainsFunc(fromLive, func(other difference) bool {
			return hasPrefix(d.path, other.path) || hasPrefix(other.path, d.path)
		})
	})
}

// writtenPath returns where a manifest has, or would have, a field of the stored object.
func writtenPath(o *manifest.Object, path manifest.Path) manifest.Path {
	if source := sourceOf(path); has(o.Value, source) && source[0] == "stringData" {
		return source
	}
	return path
}

func isWritten(o *manifest.Object, path manifest.Path) bool {
	return has(o.Value, path) || has(o.Value, sourceOf(path))
}

func has(v manifest.Value, path manifest.Path) bool {
	return path != nil && v.At(path).Kind() != manifest.Absent
}

// holdsSecret reports whether any of the objects is a Secret or has one within it.
func holdsSecret(objects ...*manifest.Object) bool {
	return slices.ContainsFunc(objects, func(o *manifest.Object) bool { return o.ResemblesSecret() || len(o.SecretValues(false)) > 0 })
}

func fieldsOf(found []difference, earlier, later *manifest.Object) []Field {
	secret := holdsSecret(earlier, later)
	fields := make([]Field, len(found))
	for i, d := range found {
		shown := d.oddItem()
		at := writtenPath(later, shown.path)
		if secret {
			at = withoutOddKeys(at)
		}
		fields[i] = Field{Path: d.path, At: at, Name: at.String(), Was: show(shown.before, secret), Is: show(shown.after, secret)}
		// The index of an item that is gone would lead to another.
		if len(shown.path) > len(d.path) && !shown.after.IsValid() {
			fields[i].At = at[:min(len(at), len(d.path))]
		}
	}
	slices.SortStableFunc(fields, func(a, b Field) int {
		return slices.Compare(position(later.Value, a.At), position(later.Value, b.At))
	})
	return fields
}

// withoutOddKeys cuts a path before a key that no Secret can have. One such as password:hunter2 holds the value.
func withoutOddKeys(path manifest.Path) manifest.Path {
	for i, step := range path {
		if key, isKey := step.(string); isKey && len(validation.IsConfigMapKey(key)) > 0 {
			return path[:i]
		}
	}
	return path
}

// position returns a key that sorts paths as they are written. One that is not written comes last.
func position(v manifest.Value, path manifest.Path) []int {
	if v.At(path).Kind() == manifest.Absent {
		return []int{math.MaxInt}
	}
	indexes := make([]int, len(path))
	for i, step := range path {
		indexes[i], _ = step.(int)
		for key := range v.Entries() {
			if key == step {
				break
			}
			indexes[i]++
		}
		v = v.At(path[i : i+1])
	}
	return indexes
}

func show(v reflect.Value, secret bool) string {
	switch {
	case !v.IsValid():
		return ""
	case secret:
		return manifest.Redacted
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v.Interface()) // What was decoded from JSON can be encoded.
	return shorten.To(string(bytes.TrimSpace(text.Bytes())), maxShown)
}

func valueOf(typed any) manifest.Value {
	// None of these steps fails for what was decoded from JSON.
	text, _ := json.Marshal(typed)
	var plain any
	_ = kjson.UnmarshalCaseSensitivePreserveInts(text, &plain)
	value, _ := manifest.ValueOf(plain)
	return value
}
