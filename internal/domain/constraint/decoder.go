package constraint

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// maxFaults bounds the faults listed for one document, which is invalid from the first.
const maxFaults = 50

// Fault is a field of a document or snapshot that cannot be read.
type Fault struct {
	At manifest.Ref `json:"at"`
	// Object labels the object that holds the field.
	Object string `json:"object"`
	// Detail names the field and says what is wrong with it.
	Detail string `json:"detail"`
}

// decoder reads typed fields and collects a Fault for each that has the wrong shape. Null counts as absent.
type decoder struct {
	faults []Fault
	// count includes the faults past maxFaults. Compare it before and after reading a part to learn if that is sound.
	count int
}

// cursor is a value and the way to it.
type cursor struct {
	manifest.Value
	object *manifest.Object
	path   manifest.Path
}

func top(object *manifest.Object) cursor { return cursor{Value: object.Value, object: object} }

func (c cursor) child(step any, value manifest.Value) cursor {
	return cursor{Value: value, object: c.object, path: c.path.With(step)}
}

func (c cursor) field(key string) cursor { return c.child(key, c.Get(key)) }

func (c cursor) ref() *manifest.Ref { return ref(c.object.ID, c.path) }

func (d *decoder) fault(c cursor, format string, args ...any) {
	if d.count++; d.count <= maxFaults {
		detail := c.path.String() + " " + fmt.Sprintf(format, args...)
		d.faults = append(d.faults, Fault{At: *c.ref(), Object: c.object.Label(), Detail: detail})
	}
}

// expect returns c, emptied if it is not of that kind.
func (d *decoder) expect(c cursor, kind manifest.Kind) cursor {
	if c.IsSet() && c.Kind() != kind {
		d.fault(c, "must be %s, not %s", kind, describe(c.Value))
		c.Value = manifest.Value{}
	}
	return c
}

func (d *decoder) mapping(c cursor) cursor { return d.expect(c, manifest.Map) }

func (d *decoder) items(c cursor) iter.Seq[cursor] {
	return func(yield func(cursor) bool) {
		for i, item := range d.expect(c, manifest.List).Items() {
			if !yield(c.child(i, item)) {
				return
			}
		}
	}
}

// mappings visits a list whose items must all be mappings. It passes over the others.
func (d *decoder) mappings(c cursor) iter.Seq[cursor] {
	return func(yield func(cursor) bool) {
		for item := range d.items(c) {
			if item.Kind() != manifest.Map {
				d.fault(item, "must be a mapping, not %s", describe(item.Value))
			} else if !yield(item) {
				return
			}
		}
	}
}

// text returns any scalar as it was typed, which is how YAML fills a Go string: 24.10 stays 24.10.
func (d *decoder) text(c cursor) string {
	if !c.IsSet() {
		return ""
	}
	return d.expectScalar(c).Written()
}

func (d *decoder) expectScalar(c cursor) cursor {
	if c.Kind() >= manifest.List {
		return d.expect(c, manifest.String)
	}
	return c
}

// required is text for a field that may not be empty.
func (d *decoder) required(c cursor) string {
	before := d.count
	text := d.text(c)
	if text == "" && d.count == before {
		d.fault(c, "is missing")
	}
	return text
}

// only raises a fault for each key of a mapping that is not known.
func (d *decoder) only(c cursor, known ...string) {
	for key, value := range c.Entries() {
		if slices.Contains(known, key) {
			continue
		}
		d.fault(c.child(key, value), "is not a field; the fields here are %s", strings.Join(known, ", "))
		if d.count <= maxFaults {
			d.faults[d.count-1].At.Key = true
		}
	}
}

func describe(v manifest.Value) string {
	if !v.IsSet() || v.Kind() >= manifest.List {
		return v.Kind().String()
	}
	return quote(v.Written())
}
