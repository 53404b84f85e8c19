package calc

import (
	"errors"
	"fmt"
	"math"

	"k8s.io/apimachinery/pkg/api/resource"
)

// value is a float64 or a quantity.
type value struct {
	isQuantity bool
	number     float64
	quantity   resource.Quantity
}

func (v value) String() string {
	if v.isQuantity {
		return v.quantity.String()
	}
	return fmt.Sprintf("%g", v.number)
}

func (v value) isNegative() bool { return v.number < 0 || v.quantity.Sign() < 0 }

func (v value) negated() value {
	if !v.isQuantity {
		return value{number: -v.number}
	}
	v.quantity = v.quantity.DeepCopy()
	v.quantity.Neg()
	return v
}

// arithmetic goes through float64 and int64 milli-units at the same steps as OpenKruise, so that it loses the same
// milli-unit: 100m*29% is 28m.
type arithmetic struct{ overflow bool }

// cut drops the fraction. Out of range, the cluster's result depends on its processor; this is what amd64 gives.
func (a *arithmetic) cut(f float64) int64 {
	if math.IsNaN(f) || math.Abs(f) >= math.MaxInt64 {
		a.overflow = true
		return math.MinInt64
	}
	return int64(f)
}

func (a *arithmetic) milli(q resource.Quantity) float64 {
	milli, exact := float64(q.MilliValue()), q.AsApproximateFloat64()*1000
	if math.Abs(milli-exact) > 1+math.Abs(exact)/1e6 {
		a.overflow = true
	}
	return milli
}

func (a *arithmetic) promote(v value) resource.Quantity {
	if v.isQuantity {
		return v.quantity.DeepCopy()
	}
	return *resource.NewMilliQuantity(a.cut(v.number*1000), resource.DecimalSI)
}

func (a *arithmetic) fromMilli(milli float64, like resource.Quantity) value {
	return value{isQuantity: true, quantity: *resource.NewMilliQuantity(a.cut(milli), like.Format)}
}

func (a *arithmetic) add(x value, operator rune, y value) value {
	if operator == '-' && !x.isQuantity && !y.isQuantity {
		return value{number: x.number - y.number}
	}
	if !x.isQuantity && !y.isQuantity {
		return value{number: x.number + y.number}
	}
	sum := a.promote(x)
	if operator == '-' {
		sum.Sub(a.promote(y))
	} else {
		sum.Add(a.promote(y))
	}
	return value{isQuantity: true, quantity: sum}
}

func (a *arithmetic) multiply(x, y value) (value, error) {
	switch {
	case x.isQuantity && y.isQuantity:
		return value{}, errors.New("multiplication of two quantities is not supported")
	case x.isQuantity:
		return a.fromMilli(a.milli(x.quantity)*y.number, x.quantity), nil
	case y.isQuantity:
		return a.multiply(y, x)
	default:
		return value{number: x.number * y.number}, nil
	}
}

func (a *arithmetic) divide(x, y value) (value, error) {
	switch {
	case y.isQuantity:
		return value{}, errors.New("division by quantity is not supported")
	case y.number == 0:
		return value{}, errors.New("division by zero")
	case x.isQuantity:
		return a.fromMilli(a.milli(x.quantity)/y.number, x.quantity), nil
	default:
		return value{number: x.number / y.number}, nil
	}
}

// extreme returns the larger or the smaller value, and the left one on a tie.
func (a *arithmetic) extreme(x, y value, larger bool) value {
	if !x.isQuantity && !y.isQuantity {
		if larger {
			return value{number: math.Max(x.number, y.number)}
		}
		return value{number: math.Min(x.number, y.number)}
	}
	left, right := a.promote(x), a.promote(y)
	if order := left.Cmp(right); order != 0 && (order < 0) == larger {
		left = right
	}
	return value{isQuantity: true, quantity: left}
}
