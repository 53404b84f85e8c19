package reservation

import (
	"errors"
	"fmt"
	"math"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Amounts maps a key, such as cpu, to a quantity.
type Amounts map[string]resource.Quantity

// maxAmount bounds a product or a result, so that it can be written down and read again. The largest that a chart
// accepts, 4294967295 cores in as many sockets, is about 2e19.
const maxAmount = 1e30

var errTooLarge = fmt.Errorf("the amount is above the limit of %g", maxAmount)

func tooLarge(q resource.Quantity) bool { return math.Abs(q.AsApproximateFloat64()) > maxAmount }

// amountOf converts the result of an expression to what it reserves.
func amountOf(value ref.Val) (resource.Quantity, error) {
	q, err := convert(value)
	switch {
	case err != nil:
		return q, err
	case tooLarge(q):
		return q, errTooLarge
	case q.Sign() >= 0:
		return q, nil
	}
	if text := textOf(value); text != "" {
		return q, &nameError{code: EvaluationFailed, name: text, detail: quote(text) + " is negative"}
	}
	return q, fmt.Errorf("%s is negative", &q)
}

func convert(value ref.Val) (resource.Quantity, error) {
	if q, ok := quantityOf(value); ok {
		return q, nil
	}
	switch v := value.(type) {
	case types.Int:
		return *resource.NewQuantity(int64(v), resource.DecimalSI), nil
	case types.Uint:
		if v > math.MaxInt64 {
			return resource.Quantity{}, fmt.Errorf("%d is too large", uint64(v))
		}
		return *resource.NewQuantity(int64(v), resource.DecimalSI), nil
	case types.Double:
		return convertDouble(float64(v))
	case types.String:
		return parse(string(v))
	case *types.Err:
		return resource.Quantity{}, v
	case types.Null:
		return resource.Quantity{}, errors.New("null is not an amount")
	default:
		return resource.Quantity{}, fmt.Errorf("a %s is not an amount", value.Type().TypeName())
	}
}

// convertDouble rounds up in float64, as Cozystack does, so 2.007 is 2008m.
func convertDouble(f float64) (resource.Quantity, error) {
	millis := math.Ceil(f * 1000)
	switch {
	case math.IsNaN(f):
		return resource.Quantity{}, errors.New("NaN is not an amount")
	case f < 0:
		return resource.Quantity{}, fmt.Errorf("%v is negative", f)
	case millis >= 1<<63:
		return resource.Quantity{}, fmt.Errorf("%v is too large", f)
	default:
		return *resource.NewMilliQuantity(int64(millis), resource.DecimalSI), nil
	}
}
