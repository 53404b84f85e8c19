package cel

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/kubernetes-sigs/kro/pkg/cel/conversion"
	"github.com/kubernetes-sigs/kro/pkg/cel/sentinels"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// ErrBytes is the failure to write bytes, which have no JSON form.
var ErrBytes = errors.New("it gives bytes, which cannot be written to an object")

// Pack returns a result as JSON: absent for omit(), null for optional.none(), and with what is pending written as
// manifest.Pending.
func (s *State) Pack(v Value) (manifest.Value, error) {
	var b manifest.Builder
	if isOmitted(v.val) {
		return manifest.Value{}, nil
	}
	if err := s.pack(&b, v.val); err != nil {
		return manifest.Value{}, err
	}
	return b.Finish(), nil
}

// PackExact is Pack for a value that never leaves the controller, and so is not put through JSON: a double that is a
// whole number is written with a fraction, and is read back as a double.
func (s *State) PackExact(v Value) (manifest.Value, error) {
	s.exact = true
	defer func() { s.exact = false }()
	return s.Pack(v)
}

const wholeFraction = ".0"

func isOmitted(val ref.Val) bool {
	if val.Type().TypeName() != "kro.omit" {
		return false
	}
	_, omitted := val.Value().(sentinels.Omit)
	return omitted
}

func (s *State) pack(b *manifest.Builder, val ref.Val) error {
	if b.Size() > schema.MaxObjectSize {
		return fmt.Errorf("its value is larger than %d MiB", schema.MaxObjectSize>>20)
	}
	s.Spent++
	switch val := val.(type) {
	case types.String:
		b.Str(string(val))
	case *types.Unknown:
		source, _ := Value{val: val}.Pending()
		b.Str(manifest.Pending(source))
	case *types.Optional:
		if val.HasValue() {
			return s.pack(b, val.GetValue())
		}
		b.Value(manifest.Value{})
	case traits.Lister:
		list := b.Open(manifest.List)
		for items := val.Iterator(); items.HasNext() == types.True; {
			if item := items.Next(); !isOmitted(item) {
				if err := s.pack(b, item); err != nil {
					return err
				}
			}
		}
		b.Close(list)
	case traits.Mapper:
		return s.packMap(b, val)
	default:
		scalar, err := packScalar(val)
		if _, whole := scalar.Int(); whole && s.exact && val.Type() == types.DoubleType {
			b.Scalar(manifest.Number, scalar.Text()+wholeFraction, scalar.Text())
			return nil
		}
		b.Value(scalar)
		return err
	}
	return nil
}

// isVerbatim reports whether an object's JSON can be copied, without converting its entries.
func (o *object) isVerbatim() bool {
	hasQuantities := o.typ.Is(schema.Map) && o.typ.Elem.Is(schema.Quantity)
	return o.value.Kind() == manifest.Map && !hasQuantities && (!o.exact || !o.value.MayContain(wholeFraction))
}

func (s *State) packMap(b *manifest.Builder, m traits.Mapper) error {
	if o, ok := m.(*object); ok && o.isVerbatim() {
		o.touch()
		b.Value(o.value)
		return nil
	}
	mapping := b.Open(manifest.Map)
	for _, key := range sortedKeys(m) {
		name, ok := key.(types.String)
		if !ok {
			return fmt.Errorf("it gives a map with a key of type %s, and keys must be strings", key.Type().TypeName())
		}
		if value := m.Get(key); !isOmitted(value) {
			b.Key(string(name))
			if err := s.pack(b, value); err != nil {
				return err
			}
		}
	}
	b.Close(mapping)
	return nil
}

func packScalar(val ref.Val) (manifest.Value, error) {
	switch val := val.(type) {
	case types.Null:
		return manifest.ValueOf(nil)
	case types.Bool, types.Int, types.Double:
		return manifest.ValueOf(val.Value())
	case types.Uint:
		if val > math.MaxInt64 {
			return manifest.Value{}, errors.New("it gives a uint that is too large for an integer field")
		}
		return manifest.ValueOf(uint64(val))
	case types.Timestamp:
		return manifest.StringValue(val.UTC().Format(time.RFC3339)), nil
	case types.Duration:
		return manifest.StringValue(val.String()), nil
	case types.Bytes:
		return manifest.Value{}, ErrBytes
	case *types.Err:
		return manifest.Value{}, val
	default:
		return manifest.Value{}, fmt.Errorf("it gives a %s, which cannot be written to an object", val.Type().TypeName())
	}
}

// sortedKeys gives a map the one order that makes a run repeatable; CEL's own is Go's, which is random.
func sortedKeys(m traits.Mapper) []ref.Val {
	keys := make([]ref.Val, 0, sizeOf(m))
	for it := m.Iterator(); it.HasNext() == types.True; {
		keys = append(keys, it.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int {
		if comparer, ok := a.(traits.Comparer); ok && a.Type() == b.Type() {
			order, _ := comparer.Compare(b).(types.Int)
			return int(order)
		}
		return strings.Compare(a.Type().TypeName(), b.Type().TypeName())
	})
	return keys
}

// Print writes a value with Go's %v, as the prototype interpolates it.
func (s *State) Print(v Value) (string, error) {
	packed, err := s.Pack(v)
	if source, pending := packed.FirstPending(); pending {
		return manifest.Pending(source), nil
	}
	if err != nil && v.val.Type() != types.BytesType {
		return "", err
	}
	native, err := conversion.GoNativeType(v.val)
	return fmt.Sprint(native), err
}
