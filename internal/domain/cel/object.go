package cel

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Document is JSON that expressions will read.
type Document struct {
	// Name is the variable's, and begins the source of whatever is pending in it.
	Name  string
	Value manifest.Value
	// Type makes bytes, times and doubles of the fields so declared.
	Type *schema.Type
	// Live says that this is a Kubernetes object, whose status and server-set metadata are pending unless written.
	Live bool
	// Exact says that it was made with PackExact.
	Exact  bool
	Marked []Marked
}

// Wrap makes a document readable. Its parts are converted when they are first read.
func (s *State) Wrap(d Document) Value {
	at := place{path: d.Name, exact: d.Exact, marked: d.Marked}
	if d.Live {
		at.live = liveObject
	}
	v := Value{val: s.wrap(d.Value, d.Type, at)}
	for _, m := range d.Marked {
		if len(m.Path) == 0 {
			v.Marks |= m.Marks
		}
	}
	return v
}

// place is what a value knows of its position in a Document.
type place struct {
	path   string
	live   liveness
	exact  bool
	marked []Marked
}

type liveness uint8

const (
	liveObject liveness = iota + 1
	liveMetadata
)

func (s *State) wrap(v manifest.Value, t *schema.Type, at place) ref.Val {
	if t.Is(schema.Quantity) { // The API server keeps one as its canonical string, however it was written.
		if q, err := quantity.Parse(v.Text()); err == nil {
			return types.String(quantity.Format(q))
		}
	}
	switch v.Kind() {
	case manifest.Bool:
		return types.Bool(v.IsTrue())
	case manifest.Number:
		if n, whole := v.Int(); whole && !t.Is(schema.Double) {
			return types.Int(n)
		}
		f, _ := strconv.ParseFloat(v.Text(), 64)
		return types.Double(f)
	case manifest.String:
		if s.Target != nil {
			return types.String(v.Text())
		}
		return wrapString(v.Text(), t)
	case manifest.List:
		var items []ref.Val
		for _, item := range v.Items() {
			items = append(items, s.wrap(item, t.Item(), place{path: at.path, exact: at.exact}))
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	case manifest.Map:
		return &object{state: s, value: v, typ: t, place: at}
	default:
		return types.NullValue
	}
}

func wrapString(text string, t *schema.Type) ref.Val {
	if source, pending := manifest.PendingSource(text); pending {
		return unknown(source)
	}
	switch {
	case t.Is(schema.Bytes):
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			return types.Bytes(decoded)
		}
	case t.Is(schema.Timestamp):
		for _, layout := range []string{time.RFC3339, time.DateOnly} {
			if instant, err := time.Parse(layout, text); err == nil {
				return types.Timestamp{Time: instant}
			}
		}
	case t.Is(schema.Duration):
		if length, err := strfmt.ParseDuration(text); err == nil {
			return types.Duration{Duration: length}
		}
	case t.TakesString() || !manifest.IsPlaceholder(text):
		return types.String(text)
	}
	if manifest.IsPlaceholder(text) {
		return unknown("a value that the deployer fills in")
	}
	return types.NewErr("a field of type %s holds a string that is not one", t)
}

// object is a mapping as CEL reads it.
type object struct {
	state *State
	// value is absent if the object was made by MapOf.
	value manifest.Value
	typ   *schema.Type
	place
	children map[string]ref.Val
	// scans counts the searches of value. After a few, all children are converted and complete is set.
	scans    int
	complete bool
	mapper   traits.Mapper
}

// Find implements traits.Mapper.
func (o *object) Find(key ref.Val) (ref.Val, bool) {
	name, ok := key.(types.String)
	if !ok {
		return nil, false
	}
	field := string(name)
	child := o.child(field)
	if child == nil && o.typ.Is(schema.Struct) {
		field = unescape(field)
		child = o.child(field)
	}
	for _, m := range o.marked {
		if len(m.Path) == 1 && m.Path[0] == field {
			o.state.Marks |= m.Marks
		}
	}
	serverSet := o.live == liveObject && field == "status" ||
		o.live == liveMetadata && slices.Contains([]string{"uid", "creationTimestamp", "generation", "resourceVersion"}, field)
	if serverSet && (child == nil || child == types.NullValue) {
		return unknown(o.path + "." + field), true
	}
	if target := o.state.Target; child == nil && target != nil && target.Missed != nil {
		target.Missed(o.value, field)
	}
	return child, child != nil
}

func (o *object) child(key string) ref.Val {
	const mostScans = 16
	if child, ok := o.children[key]; ok || o.complete {
		return child
	}
	if o.scans++; o.scans > mostScans {
		o.convertAll()
	} else if v := o.value.Get(key); v.Kind() != manifest.Absent {
		o.convert(key, v)
	}
	return o.children[key]
}

func (o *object) convert(key string, v manifest.Value) {
	t, _ := o.typ.Field(key)
	if v.Kind() == manifest.Null && (o.typ.Is(schema.Struct) && !t.Is(schema.Dyn) || o.state.Target != nil) {
		return // The API server drops it.
	}
	at := place{path: o.path + "." + key, exact: o.exact}
	if o.live == liveObject && key == "metadata" {
		at.live = liveMetadata
	}
	for _, m := range o.marked {
		if len(m.Path) > 1 && m.Path[0] == key {
			at.marked = append(at.marked, Marked{m.Path[1:], m.Marks})
		}
	}
	if o.children == nil {
		o.children = map[string]ref.Val{}
	}
	o.children[key] = o.state.wrap(v, t, at)
}

func (o *object) convertAll() {
	for key, v := range o.value.Entries() {
		if o.children[key] == nil {
			o.convert(key, v)
		}
	}
	o.complete = true
}

// touch takes on the marks of everything inside, for a reader of the object as a whole.
func (o *object) touch() {
	for _, m := range o.marked {
		o.state.Marks |= m.Marks
	}
}

func (o *object) whole() traits.Mapper {
	o.touch()
	if o.mapper == nil {
		o.convertAll()
		entries := make(map[ref.Val]ref.Val, len(o.children))
		for key, child := range o.children {
			entries[types.String(key)] = child
		}
		o.mapper = types.NewRefValMap(types.DefaultTypeAdapter, entries)
	}
	return o.mapper
}

// Get implements traits.Indexer.
func (o *object) Get(key ref.Val) ref.Val {
	if child, ok := o.Find(key); ok {
		return child
	}
	return types.NewErr("no such key: %v", key)
}

// Contains implements traits.Container.
func (o *object) Contains(key ref.Val) ref.Val {
	child, ok := o.Find(key)
	if types.IsUnknown(child) {
		return child
	}
	return types.Bool(ok)
}

// Value implements ref.Val.
func (o *object) Value() any {
	if o.value.Kind() == manifest.Absent {
		return o.whole().Value()
	}
	o.touch()
	return o.value.Any()
}

// Type implements ref.Val.
func (o *object) Type() ref.Type { return types.MapType }

// ConvertToNative implements ref.Val.
func (o *object) ConvertToNative(t reflect.Type) (any, error) { return o.whole().ConvertToNative(t) }

// ConvertToType implements ref.Val.
func (o *object) ConvertToType(t ref.Type) ref.Val { return o.whole().ConvertToType(t) }

// Equal implements ref.Val.
func (o *object) Equal(other ref.Val) ref.Val { return o.whole().Equal(other) }

// Iterator implements traits.Iterable.
func (o *object) Iterator() traits.Iterator { return o.whole().Iterator() }

// Size implements traits.Sizer.
func (o *object) Size() ref.Val { return o.whole().Size() }

// IsZeroValue implements traits.Zeroer.
func (o *object) IsZeroValue() bool { return sizeOf(o) == 0 }
