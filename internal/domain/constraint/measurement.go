package constraint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
)

// measurement holds the subtypes of one type. Each is built on first use: most are never read, and the labels of a
// large cluster are costly.
type measurement struct {
	subtypes map[string]func() *subtype
	// malformed says that a subtype may be missing because it could not be read.
	malformed bool
}

type subtype struct {
	// at is nil for a subtype that was derived and not written.
	at        *manifest.Ref
	data      map[string]datum
	items     []item
	malformed bool
}

type item struct{ data, context manifest.Value }

type datum struct {
	text string
	at   *manifest.Ref
	// ambiguous marks a key under which the folded encoding would put several entries.
	ambiguous bool
}

func fromAICR(object *manifest.Object) *Snapshot {
	s := &Snapshot{Object: object.ID, measurements: map[string]*measurement{}}
	var d decoder
	list := top(object).field("measurements")
	if !list.IsSet() {
		d.fault(list, "is missing")
	}
	accounted := 0
	for entry := range d.mappings(list) {
		name := d.required(entry.field("type"))
		before := d.count
		m := decodeMeasurement(&d, entry)
		accounted += d.count - before
		if s.measurements[name] == nil {
			s.measurements[name] = m
		}
	}
	s.Faults, s.malformed = d.faults, d.count > accounted
	return s
}

func decodeMeasurement(d *decoder, c cursor) *measurement {
	m := &measurement{subtypes: map[string]func() *subtype{}}
	accounted := d.count
	for entry := range d.mappings(c.field("subtypes")) {
		name := d.required(entry.field("subtype"))
		before := d.count
		sub := &subtype{at: entry.ref()}
		data := d.mapping(entry.field("data"))
		for it := range d.mappings(entry.field("items")) {
			sub.items = append(sub.items, item{d.mapping(it.field("data")).Value, d.mapping(it.field("context")).Value})
		}
		sub.malformed = d.count > before
		accounted += d.count - before
		if m.subtypes[name] == nil {
			m.subtypes[name] = sync.OnceValue(func() *subtype {
				sub.data = map[string]datum{}
				for key, value := range data.Entries() {
					sub.data[key] = datum{text: printed(value)}
				}
				return sub
			})
		}
	}
	m.malformed = d.count > accounted
	return m
}

// within returns a place under the subtype, or nil if it was not written.
func (s *subtype) within(steps ...any) *manifest.Ref {
	if s.at == nil {
		return nil
	}
	return ref(s.at.Object, s.at.Path.With(steps...))
}

func (s *Snapshot) subtype(typ, name string) (*subtype, *Problem) {
	m := s.measurements[typ]
	if m != nil && m.subtypes[name] != nil {
		if sub := m.subtypes[name](); !sub.malformed {
			return sub, nil
		}
	} else if !s.malformed && (m == nil || !m.malformed) {
		if s.Kubectl {
			return nil, problemf(MissingReading, nil, "%s", kubectlLacks(typ, name))
		}
		return nil, problemf(MissingReading, ref(s.Object, manifest.Path{"measurements"}), "the snapshot has no %s.%s", typ, name)
	}
	return nil, problemf(Malformed, nil, "%s.%s cannot be read", typ, name)
}

// read looks up a path that has one answer for the whole snapshot.
func (s *Snapshot) read(path Path) Reading {
	sub, problem := s.subtype(path.Type, path.Subtype)
	if problem != nil {
		return Reading{Problem: problem, Count: 1}
	}
	var found datum
	if path.Selector == nil {
		found, problem = sub.datum(path)
	} else {
		found, problem = sub.itemDatum(path)
	}
	return Reading{Value: found.text, At: found.at, Problem: problem, Count: 1}
}

func (s *subtype) datum(path Path) (datum, *Problem) {
	found, ok := s.data[path.Key]
	switch {
	case !ok:
		return datum{}, problemf(MissingReading, s.within("data"), "%s has no key %s", path.container(), quote(path.Key))
	case found.ambiguous:
		return datum{}, problemf(SeveralItems, nil, "several entries of %s fold to the key %s", path.container(), quote(path.Key))
	case found.at == nil:
		found.at = s.within("data", path.Key)
	}
	return found, nil
}

func (s *subtype) itemDatum(path Path) (datum, *Problem) {
	var matches []int
	if path.Selector.Field != "" {
		for i, it := range s.items {
			if value, _ := it.get(path.Selector.Field); value.Kind() != manifest.Absent && printed(value) == path.Selector.Value {
				matches = append(matches, i)
			}
		}
	} else if path.Selector.Index < len(s.items) {
		matches = []int{path.Selector.Index}
	}
	if len(matches) == 0 {
		return datum{}, problemf(MissingReading, s.within("items"), "%s matches no item (of %d)", path.container(), len(s.items))
	}
	if len(matches) > 1 {
		return datum{}, problemf(SeveralItems, s.within("items", matches[1]), "%s matches %d items, not one", path.container(), len(matches))
	}
	value, part := s.items[matches[0]].get(path.Key)
	if value.Kind() == manifest.Absent {
		return datum{}, problemf(MissingReading, s.within("items", matches[0]), "%s has no key %s", path.container(), quote(path.Key))
	}
	return datum{text: printed(value), at: s.within("items", matches[0], part, path.Key)}, nil
}

// get returns a key's value, and the part of the item that has it.
func (it item) get(key string) (manifest.Value, string) {
	if value := it.data.Get(key); value.Kind() != manifest.Absent {
		return value, "data"
	}
	return it.context.Get(key), "context"
}

// printed returns a value as AICR sees it: decoded as YAML 1.2 and printed with %v. So 24.10 reads 24.1.
func printed(v manifest.Value) string {
	switch kindOf(v) {
	case manifest.Null:
		return "<nil>"
	case manifest.String:
		if v.Kind() == manifest.Bool {
			return v.Written()
		}
	case manifest.Number:
		return printedNumber(v)
	case manifest.List:
		var parts []string
		for _, element := range v.Items() {
			parts = append(parts, printed(element))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case manifest.Map:
		var parts []string
		for key, value := range v.Entries() {
			parts = append(parts, key+":"+printed(value))
		}
		slices.Sort(parts)
		return "map[" + strings.Join(parts, " ") + "]"
	case manifest.Absent, manifest.Bool:
	}
	return v.Text()
}

func printedNumber(v manifest.Value) string {
	digits := strings.ReplaceAll(v.Written(), "_", "")
	if n, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return strconv.FormatInt(n, 10)
	}
	if n, err := strconv.ParseUint(digits, 0, 64); err == nil {
		return strconv.FormatUint(n, 10)
	}
	if f, err := strconv.ParseFloat(v.Text(), 64); err == nil {
		return fmt.Sprint(f)
	}
	return v.Text()
}

// kindOf is the kind in YAML 1.2, where yes, on and their like are text and not booleans as they are to kubectl.
func kindOf(v manifest.Value) manifest.Kind {
	if v.Kind() == manifest.Bool && !strings.EqualFold(v.Written(), v.Text()) {
		return manifest.String
	}
	return v.Kind()
}
