package update

import (
	"encoding/json"
	"reflect"
	"slices"

	kjson "sigs.k8s.io/json"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Comparison is an object of a built-in kind, and its earlier copy, as the API server would store them.
type Comparison struct {
	Before manifest.Value `json:"before"`
	After  manifest.Value `json:"after"`
	// Fields are in the order in which they are written, and then come those that were removed.
	Fields []Field `json:"fields"`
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
	if pair.laterHasUnknownField {
		// A field that seems to be removed may only be misspelt, which has a finding of its own.
		found = slices.DeleteFunc(found, func(d difference) bool { return !isWritten(later, d.path) })
	}
	return &Comparison{Before: valueOf(pair.before), After: valueOf(pair.after), Fields: c.fieldsOf(found, earlier, later)}, nil
}

// typedPair is two copies of an object, decoded and with their defaults.
type typedPair struct {
	before, after          any
	unknown                unknowns
	earlierHasUnknownField bool
	laterHasUnknownField   bool
}

// decodePair returns nil if the copies cannot be compared.
func decodePair(earlier, later *manifest.Object) (*typedPair, error) {
	pair := &typedPair{before: newTyped(earlier), after: newTyped(later)}
	if pair.before == nil || earlier.APIVersion != later.APIVersion {
		return nil, nil
	}
	unknownBefore, beforeErr := pair.decode(earlier, pair.before)
	unknownAfter, afterErr := pair.decode(later, pair.after)
	if decodes := beforeErr == nil && afterErr == nil; !decodes {
		return nil, nil
	}
	pair.earlierHasUnknownField = len(unknownBefore) > 0 && !isPartial(pair.before)
	pair.laterHasUnknownField = len(unknownAfter) > 0 && !isPartial(pair.after)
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

func valueOf(typed any) manifest.Value {
	// None of these steps fails for what was decoded from JSON.
	text, _ := json.Marshal(typed)
	var plain any
	_ = kjson.UnmarshalCaseSensitivePreserveInts(text, &plain)
	value, _ := manifest.ValueOf(plain)
	return value
}
