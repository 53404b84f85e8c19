package builtins

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/topdown"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/calc"
	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
)

// valueOrError is the result of a builtin that reads what a user wrote.
type valueOrError struct {
	Value string `json:"value,omitempty"`
	Error string `json:"error,omitempty"`
}

func quantityBuiltins() []*topdown.Builtin {
	type q = resource.Quantity
	return slices.Concat(amountsBuiltins(), []*topdown.Builtin{
		define1("quantity.parse(x)", "`{\"value\": canonical form}`, or `{\"error\": why}` if `x` is no quantity. Use it on what a manifest says.",
			func(_ *Env, x manifest.Value) (valueOrError, error) {
				parsed, err := quantity.Parse(x.Text())
				if err != nil {
					return valueOrError{Error: err.Error()}, nil //nolint:nilerr // Bad input is data.
				}
				return valueOrError{Value: quantity.Format(parsed)}, nil
			}),
		define2("quantity.add(a, b)", "`a + b`.", func(_ *Env, a, b q) (q, error) { return quantity.Add(a, b), nil }),
		define2("quantity.sub(a, b)", "`a - b`.", func(_ *Env, a, b q) (q, error) { return quantity.Sub(a, b), nil }),
		define2("quantity.mul(a, n)", "`a` times the whole number `n`.",
			func(_ *Env, a q, n int64) (q, error) { return quantity.Mul(a, n), nil }),
		define1("quantity.sum(quantities)", "The sum of an array; `\"0\"` if it is empty.",
			func(_ *Env, all []q) (sum q, _ error) {
				for _, each := range all {
					sum = quantity.Add(sum, each)
				}
				return sum, nil
			}),
		define1("quantity.max(quantities)", "The largest of an array; undefined if it is empty.",
			func(_ *Env, all []q) (*q, error) { return extreme(all, slices.MaxFunc), nil }),
		define1("quantity.min(quantities)", "The smallest of an array; undefined if it is empty.",
			func(_ *Env, all []q) (*q, error) { return extreme(all, slices.MinFunc), nil }),
		define2("quantity.compare(a, b)", "-1, 0 or 1 as `a` is below, equal to or above `b`.",
			func(_ *Env, a, b q) (int, error) { return a.Cmp(b), nil }),
		define2("quantity.ratio(a, b)", "`a / b` as an approximate number; undefined if `b` is zero.",
			func(_ *Env, a, b q) (*float64, error) {
				if b.IsZero() {
					return nil, nil
				}
				return new(quantity.Ratio(a, b)), nil
			}),
		define3("quantity.compare_ratio(a, b, ratio)", "-1, 0 or 1 as `a / b` is below, equal to or above the quantity `ratio`, exactly.",
			func(_ *Env, a, b, ratio q) (int, error) { return quantity.CompareRatio(a, b, ratio), nil }),
		define1("quantity.round_up(a)", "`a` rounded up to a thousandth, as the API server stores it.",
			func(_ *Env, a q) (q, error) { return quantity.RoundUp(a, resource.Milli), nil }),
		define1("quantity.is_whole(a)", "Whether `a` has no fractional part.",
			func(_ *Env, a q) (bool, error) { return quantity.IsWhole(a), nil }),
		define1("quantity.rank(quantities)", "The indexes of an array, that of the largest quantity first. Equal ones keep their order.",
			func(_ *Env, all []q) ([]int, error) {
				order := make([]int, len(all))
				for i := range order {
					order[i] = i
				}
				slices.SortStableFunc(order, func(a, b int) int { return all[b].Cmp(all[a]) })
				return order, nil
			}),
		define2("quantity.calc(expr, vars)", "A SidecarSet expression's value: `{\"value\": \"100m\"}` or `{\"error\": \"division by zero\"}`.",
			func(_ *Env, expr string, vars map[string]manifest.Value) (valueOrError, error) {
				bound, err := calc.Bind(vars)
				if err != nil {
					return valueOrError{Error: err.Error()}, nil //nolint:nilerr // Bad input is data.
				}
				result, err := calc.Eval(expr, bound)
				if err != nil {
					return valueOrError{Error: err.Error()}, nil //nolint:nilerr // Bad input is data.
				}
				return valueOrError{Value: result.String()}, nil
			}),
	})
}

func extreme(all []resource.Quantity, pick func([]resource.Quantity, func(a, b resource.Quantity) int) resource.Quantity) *resource.Quantity {
	if len(all) == 0 {
		return nil
	}
	return new(pick(all, func(a, b resource.Quantity) int { return a.Cmp(b) }))
}
