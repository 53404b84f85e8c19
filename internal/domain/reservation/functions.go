package reservation

import (
	"errors"
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apimachinery/pkg/api/resource"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/manifest-audit/audit/internal/domain/quantity"
)

const presetFunction = "preset"

func newEnvironment(catalog Catalog, dialect Dialect) (*cel.Env, error) {
	amount := apiservercel.QuantityType
	sizes := cel.MapType(cel.StringType, amount)
	unary := func(name, overload string, from, to *cel.Type, impl func(ref.Val) ref.Val) cel.EnvOption {
		return cel.Function(name, cel.Overload(overload, []*cel.Type{from}, to, cel.UnaryBinding(impl)))
	}
	options := []cel.EnvOption{
		cel.Variable(valuesName, cel.DynType),
		cel.ParserExpressionSizeLimit(maxExpressionLength),
		library.Quantity(),
		// These two replace the library's own, whose parser hangs on an exponent such as 1e-999999999.
		unary("quantity", "string_to_quantity", cel.StringType, amount, parseQuantity),
		unary("isQuantity", "is_quantity_string", cel.StringType, cel.BoolType, func(text ref.Val) ref.Val {
			return types.Bool(!types.IsError(parseQuantity(text)))
		}),
		unary("quantity", "int_to_quantity", cel.IntType, amount, func(n ref.Val) ref.Val {
			whole, _ := n.(types.Int)
			return quantityValue(*resource.NewQuantity(int64(whole), resource.DecimalSI))
		}),
		cel.Function(mulFunction, cel.MemberOverload("quantity_mul_int", []*cel.Type{amount, cel.IntType}, amount,
			cel.BinaryBinding(multiply))),
		unary("instanceType", "instance_type_string", cel.StringType, sizes, catalog.instanceType),
		unary(presetFunction, "preset_string", cel.StringType, sizes, catalog.preset),
		unary("fail", "fail_string", cel.StringType, cel.DynType, func(text ref.Val) ref.Val {
			return types.WrapErr(errors.New(textOf(text)))
		}),
	}
	if dialect == Extended {
		options = append(options, unary("sum", "sum_list", cel.ListType(cel.DynType), amount, sum))
	}
	return cel.NewEnv(options...)
}

// nameError is a failure that one string is to blame for.
type nameError struct {
	code   Code
	name   string
	detail string
}

func (e *nameError) Error() string { return e.detail }

func textOf(value ref.Val) string {
	text, _ := value.(types.String)
	return string(text)
}

func quantityValue(q resource.Quantity) ref.Val { return apiservercel.Quantity{Quantity: &q} }

// quantityOf takes both forms that the library has: quantity() returns a value, and add and sub a pointer.
func quantityOf(value ref.Val) (resource.Quantity, bool) {
	switch q := value.(type) {
	case apiservercel.Quantity:
		return q.DeepCopy(), true
	case *apiservercel.Quantity:
		return q.DeepCopy(), true
	default:
		return resource.Quantity{}, false
	}
}

func parse(text string) (resource.Quantity, error) {
	q, err := quantity.Parse(text)
	if err == nil && strings.TrimSpace(text) != text {
		// The API server forgives blanks in a manifest's quantity. CEL does not.
		err = quantity.ErrSyntax
	}
	if err != nil {
		return q, &nameError{code: EvaluationFailed, name: text, detail: unreadable(text, err)}
	}
	return q, nil
}

func unreadable(text string, err error) string {
	if errors.Is(err, quantity.ErrSyntax) {
		return fmt.Sprintf("%s is %v", quote(text), err)
	}
	return fmt.Sprintf("%s is not a usable quantity: %v", quote(text), err)
}

func parseQuantity(text ref.Val) ref.Val {
	q, err := parse(textOf(text))
	if err != nil {
		return types.WrapErr(err)
	}
	return quantityValue(q)
}

func multiply(amount, factor ref.Val) ref.Val {
	q, isQuantity := quantityOf(amount)
	n, isInt := factor.(types.Int)
	if !isQuantity || !isInt {
		return types.NoSuchOverloadErr()
	}
	if q = quantity.Mul(q, int64(n)); tooLarge(q) {
		return types.WrapErr(errTooLarge)
	}
	return quantityValue(q)
}

func sum(list ref.Val) ref.Val {
	items, ok := list.(traits.Lister)
	if !ok {
		return types.MaybeNoSuchOverloadErr(list)
	}
	var total resource.Quantity
	for it := items.Iterator(); it.HasNext() == types.True; {
		q, err := amountOf(it.Next())
		if err != nil {
			return types.WrapErr(err)
		}
		total = quantity.Add(total, q)
	}
	return quantityValue(total)
}
