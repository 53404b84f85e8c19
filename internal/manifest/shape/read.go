package shape

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// Remark is something noticed about one field.
type Remark struct {
	Code Code          `json:"code"`
	Path manifest.Path `json:"path"`
	// Field is the path as text.
	Field string `json:"field"`
	// Found is the value, cut short, or its kind if it is no scalar.
	Found string `json:"found"`
	// Want says what the field takes or, for an unknown field, which name is close.
	Want string `json:"want"`
}

// Code classifies a Remark.
type Code string

// The first four are problems: the field was left out. The others are oddities: the cluster accepts or drops the field.
const (
	Invalid     Code = "invalid"
	Missing     Code = "missing"
	Placeholder Code = "placeholder"
	Pending     Code = "pending"

	UnknownField Code = "unknown-field"
	// Millibytes is memory or storage such as 512m, and HugeCPU is cpu such as 500M or 1Gi.
	Millibytes Code = "millibytes"
	HugeCPU    Code = "huge-cpu"
)

// Result is what Read found.
type Result struct {
	// Value has the fields of the shape that are set and valid. A list item that is not valid is left empty, so that
	// indexes stay true.
	Value    manifest.Value
	Problems []Remark
	Oddities []Remark
}

// Read reads v. A null is the same as an absent field.
func (s *Shape) Read(v manifest.Value) Result {
	r := reader{path: make([]step, 0, 12)}
	r.value(s, v)
	r.result.Value = r.out.Finish()
	return r.result
}

type reader struct {
	out    manifest.Builder
	path   []step
	result Result
}

// step is a key, or an index if index is not negative. It spares the allocations of a manifest.Path.
type step struct {
	key   string
	index int
}

// value writes v, which fits s as far as its kind goes.
func (r *reader) value(s *Shape, v manifest.Value) {
	defer r.out.Close(r.out.Open(s.kind()))
	for i, item := range v.Items() {
		r.path = append(r.path, step{index: i})
		if !r.member(s.item, item, nil) {
			r.empty(s.item)
		}
		r.path = r.path[:len(r.path)-1]
	}
	var seen []*field
	for key, value := range v.Entries() {
		r.path = append(r.path, step{key, -1})
		switch f := s.fields[key]; {
		case s.value != nil && s.value.scalar == Quantity && manifest.IsPlaceholder(key):
			r.remark(&r.result.Problems, Placeholder, manifest.StringValue(key), s.value.description())
		case s.value != nil:
			r.member(s.value, value, &key)
		case f == nil && s.closed:
			r.remark(&r.result.Oddities, UnknownField, value, suggest.Closest(key, slices.Sorted(maps.Keys(s.fields))))
		case f != nil && slices.Contains(s.demanded, f):
			r.demand(f, value)
			seen = append(seen, f)
		case f != nil:
			r.member(f.shape, value, &key)
		}
		r.path = r.path[:len(r.path)-1]
	}
	for _, f := range s.demanded {
		if !slices.Contains(seen, f) {
			r.path = append(r.path, step{f.name, -1})
			r.demand(f, manifest.Value{})
			r.path = r.path[:len(r.path)-1]
		}
	}
}

func (r *reader) demand(f *field, v manifest.Value) {
	if f.required && (!v.IsSet() || v.Kind() == manifest.List && v.Len() == 0) {
		r.remark(&r.result.Problems, Missing, v, f.shape.description())
		v = manifest.Value{}
	}
	if v.IsSet() || f.required || f.shape.scalar != "" {
		if !r.member(f.shape, v, &f.name) {
			r.out.Key(f.name)
			r.empty(f.shape)
		}
		return
	}
	r.out.Key(f.name)
	r.value(f.shape, v)
}

// empty writes the empty value of a shape, and says nothing of what that lacks: its parent has a problem already.
func (r *reader) empty(s *Shape) {
	switch s.scalar {
	case "":
		before := len(r.result.Problems)
		r.value(s, manifest.Value{})
		r.result.Problems = r.result.Problems[:before]
	case Text, Label, Name, Word:
		r.out.Str("")
	default:
		r.out.Scalar(manifest.Number, "0", "0")
	}
}

// member writes v, after its key if it has one, and reports whether it did.
func (r *reader) member(s *Shape, v manifest.Value, key *string) bool {
	if !v.IsSet() {
		if key == nil {
			r.remark(&r.result.Problems, Invalid, v, s.description())
		}
		return false
	}
	kind, text, err := r.check(s, v)
	if err != nil {
		r.remark(&r.result.Problems, problemCode(v), v, err.Error())
		return false
	}
	if key != nil {
		r.out.Key(*key)
	}
	switch s.scalar {
	case "":
		r.value(s, v)
	case Any:
		r.out.Value(v)
	default:
		r.out.Scalar(kind, text, text)
	}
	return true
}

func problemCode(v manifest.Value) Code {
	switch {
	case manifest.IsPending(v.Str()):
		return Pending
	case manifest.IsPlaceholder(v.Str()):
		return Placeholder
	default:
		return Invalid
	}
}

// check returns the scalar to write for v, or an error that says what the field takes.
func (r *reader) check(s *Shape, v manifest.Value) (manifest.Kind, string, error) {
	kind, text, fits := v.Kind(), v.Text(), false
	switch s.scalar {
	case "", Text:
		fits = kind == s.kind()
	case Label:
		kind, fits = manifest.String, kind < manifest.List
	case Name:
		fits = kind == manifest.String && !manifest.IsPending(text)
	case Word:
		fits = kind == manifest.String && problemCode(v) == Invalid
	case Bool:
		fits = kind == manifest.Bool
	case Count:
		fits = kind == manifest.Number && isCount(text)
	case CountOrPercent:
		digits, percent := strings.CutSuffix(text, "%")
		fits = isCount(digits) && percent == (kind == manifest.String)
	case Quantity, Bytes, Ratio:
		return r.quantity(s.scalar, v)
	case Present, Any:
		return manifest.Bool, "true", nil
	case Injected:
		return manifest.Bool, strconv.FormatBool(isInjected(v)), nil
	}
	if !fits {
		return kind, text, errors.New(s.description())
	}
	return kind, text, nil
}

func isInjected(env manifest.Value) bool {
	for _, entry := range env.Items() {
		if entry.Get("name").Str() == "IS_INJECTED" {
			return entry.Get("value").Str() == "true"
		}
	}
	return false
}

func isCount(text string) bool {
	n, err := strconv.ParseInt(text, 10, 64)
	return err == nil && 0 <= n && n <= math.MaxInt32
}

func (r *reader) quantity(t Type, v manifest.Value) (manifest.Kind, string, error) {
	q, err := quantity.Parse(v.Text())
	switch {
	case errors.Is(err, quantity.ErrSyntax):
		return 0, "", errors.New(t.description())
	case err != nil:
		return 0, "", errors.New("a smaller quantity (" + err.Error() + ")")
	case t == Bytes && q.Sign() <= 0:
		return 0, "", errors.New("a quantity above zero")
	case q.Sign() < 0:
		return 0, "", errors.New("a quantity that is not negative")
	}
	if code := oddUnit(r.path[len(r.path)-1].key, strings.TrimSpace(v.Text()), q); code != "" && t != Ratio {
		r.remark(&r.result.Oddities, code, v, "")
	}
	scale := resource.Milli
	if t == Bytes {
		scale = 0
	}
	return manifest.String, quantity.Format(quantity.RoundUp(q, scale)), nil
}

func oddUnit(key, text string, q resource.Quantity) Code {
	unit := strings.TrimLeft(text, "0123456789.+")
	switch name := key[strings.LastIndexByte(key, '.')+1:]; {
	case name == "cpu" && (unit == "k" || unit == "M" || unit == "G" || strings.HasSuffix(unit, "i")):
		return HugeCPU
	case (name == "memory" || strings.HasSuffix(name, "storage")) && unit == "m" && !q.IsZero() && q.CmpInt64(1000) < 0:
		return Millibytes
	default:
		return ""
	}
}

func (r *reader) remark(list *[]Remark, code Code, v manifest.Value, want string) {
	path := make(manifest.Path, len(r.path))
	for i, s := range r.path {
		if path[i] = s.key; s.index >= 0 {
			path[i] = s.index
		}
	}
	*list = append(*list, Remark{Code: code, Path: path, Field: path.String(), Found: describe(v), Want: want})
}

func describe(v manifest.Value) string {
	const most = 60
	switch short := shorten.To(v.Written(), most); {
	case !v.IsSet() || v.Kind() >= manifest.List:
		return v.Kind().String()
	case strings.HasPrefix(v.Text(), "ENC["):
		return "encrypted"
	case short != v.Written():
		return strconv.Quote(short)
	case v.Kind() == manifest.String:
		return strconv.Quote(v.Text())
	default:
		return v.Written()
	}
}
