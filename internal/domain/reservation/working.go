package reservation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
)

const mulFunction = "mul"

// maxProducts is how many products a working lists. An amount that has more gets none.
const maxProducts = 8

// A product is one call of mul.
type product struct {
	times  types.Int
	size   resource.Quantity
	result ref.Val
}

// mulCall is a call of mul that tells the run what it multiplied.
type mulCall struct{ interpreter.InterpretableCall }

// Exec implements interpreter.InterpretableV2.
func (c mulCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	amount := c.Args()[0].Exec(frame)
	factor := c.Args()[1].Exec(frame)
	size, isQuantity := quantityOf(amount)
	times, isInt := factor.(types.Int)
	if !isQuantity || !isInt {
		return decls.MaybeNoSuchOverload(mulFunction, amount, factor)
	}
	result := multiply(amount, factor)
	variable, _ := frame.ResolveName(runName)
	if r, ok := variable.(*run); ok && times != 0 && !size.IsZero() && len(r.products) <= maxProducts {
		// In size.mul(a).mul(b) the outer product holds the inner.
		r.products = slices.DeleteFunc(r.products, func(inner product) bool { return inner.result == amount })
		r.products = append(r.products, product{times, size, result})
	}
	return result
}

// Eval implements interpreter.Interpretable.
func (c mulCall) Eval(activation interpreter.Activation) ref.Val {
	return c.Exec(interpreter.AsFrame(activation))
}

// working returns "3 x 4 cpu" or "2 x 500m + 3 x 4 cpu", or "" unless the products add up to the amount.
func working(key string, amount resource.Quantity, products []product) string {
	var total resource.Quantity
	terms := make([]string, len(products))
	for i, p := range products {
		total = quantity.Add(total, quantity.Mul(p.size, int64(p.times)))
		terms[i] = fmt.Sprintf("%d x %s", p.times, quantity.Format(p.size))
	}
	if len(products) > maxProducts || total.Cmp(amount) != 0 {
		return ""
	}
	return strings.Join(terms, " + ") + " " + key
}
