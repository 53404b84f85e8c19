package builtins

import (
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/quantity"
)

var errNotAmounts = errors.New("expected an object of quantities")

// Amounts are objects of quantities. These builtins carry every sum, so they read and write terms without reflection.
func amountsBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define1("amounts.sum(list)", "Adds up an array of amounts (objects of quantities) key by key. Keys that come to zero are left out.",
			func(_ *Env, list []*ast.Term) (*ast.Term, error) {
				var sum tally
				for _, amounts := range list {
					if err := sum.add(amounts, 1); err != nil {
						return nil, err
					}
				}
				return sum.term(), nil
			}),
		define1("amounts.weighted_sum(pairs)", "`amounts.sum` of an array of `[n, amounts]`, each taken `n` times.",
			func(_ *Env, pairs []*ast.Term) (*ast.Term, error) {
				var sum tally
				for _, pair := range pairs {
					items, ok := pair.Value.(*ast.Array)
					if !ok || items.Len() != 2 {
						return nil, errNotAmounts
					}
					number, _ := items.Elem(0).Value.(ast.Number)
					n, ok := number.Int64()
					if !ok {
						return nil, errNotAmounts
					}
					if err := sum.add(items.Elem(1), n); err != nil {
						return nil, err
					}
				}
				return sum.term(), nil
			}),
		define1("amounts.max(list)", "The largest quantity of each key in an array of amounts. Keys that come to zero are left out.",
			func(_ *Env, list []*ast.Term) (*ast.Term, error) {
				var most tally
				for _, amounts := range list {
					if err := most.fold(amounts, quantity.Max); err != nil {
						return nil, err
					}
				}
				return most.term(), nil
			}),
		define2("amounts.above(amounts, limits)", "The keys that both have, and whose amount is above its limit.",
			func(_ *Env, amounts, limits *ast.Term) ([]*ast.Term, error) {
				var keys []*ast.Term
				err := eachAmount(limits, func(key *ast.Term, limit resource.Quantity) error {
					amount := amounts.Get(key)
					if amount == nil {
						return nil
					}
					q, err := term.Quantity(amount)
					if q.Cmp(limit) > 0 {
						keys = append(keys, key)
					}
					return err
				})
				return keys, err
			}),
	}
}

func eachAmount(amounts *ast.Term, visit func(key *ast.Term, q resource.Quantity) error) error {
	entries, ok := amounts.Value.(ast.Object)
	if !ok {
		return errNotAmounts
	}
	return entries.Iter(func(key, value *ast.Term) error {
		q, err := term.Quantity(value)
		if err != nil {
			return err
		}
		return visit(key, q)
	})
}

type tally struct {
	keys  []*ast.Term
	sums  []resource.Quantity
	index map[ast.String]int
}

func (t *tally) add(amounts *ast.Term, times int64) error {
	return t.fold(amounts, func(sum, q resource.Quantity) resource.Quantity { return quantity.Add(sum, quantity.Mul(q, times)) })
}

func (t *tally) fold(amounts *ast.Term, combine func(sofar, next resource.Quantity) resource.Quantity) error {
	if t.index == nil {
		t.index = map[ast.String]int{}
	}
	return eachAmount(amounts, func(key *ast.Term, q resource.Quantity) error {
		name, ok := key.Value.(ast.String)
		if !ok {
			return errNotAmounts
		}
		i, seen := t.index[name]
		if !seen {
			i, t.index[name] = len(t.keys), len(t.keys)
			t.keys, t.sums = append(t.keys, key), append(t.sums, resource.Quantity{})
		}
		t.sums[i] = combine(t.sums[i], q)
		return nil
	})
}

func (t *tally) term() *ast.Term {
	pairs := make([][2]*ast.Term, 0, len(t.keys))
	for i, key := range t.keys {
		if !t.sums[i].IsZero() {
			pairs = append(pairs, ast.Item(key, ast.StringTerm(quantity.Format(t.sums[i]))))
		}
	}
	return ast.ObjectTerm(pairs...)
}
