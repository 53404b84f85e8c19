package builtins

import (
	"cmp"
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/quantity"
)

var errNotAmounts = errors.New("expected an object of quantities")

// Amounts are objects of quantities. These builtins carry every sum, so they read and write terms without reflection.
func amountsBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define2("amounts.get(amounts, key)", "The quantity of a key in amounts, and `\"0\"` if it is absent.",
			func(_ *Env, amounts *ast.Term, key string) (*ast.Term, error) {
				entries, ok := amounts.Value.(ast.Object)
				if !ok {
					return nil, errNotAmounts
				}
				return cmp.Or(entries.Get(ast.StringTerm(key)), ast.StringTerm("0")), nil
			}),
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

// tally combines amounts key by key.
type tally struct {
	entries []tallyEntry
	// index is built only once there are too many entries to scan.
	index map[ast.String]int
}

type tallyEntry struct {
	name ast.String
	key  *ast.Term
	sum  resource.Quantity
}

// scanned is the number of keys that a namespace's sums seldom pass.
const scanned = 32

func (t *tally) add(amounts *ast.Term, times int64) error {
	return t.fold(amounts, func(sum, q resource.Quantity) resource.Quantity {
		if times != 1 {
			q = quantity.Mul(q, times)
		}
		return quantity.Add(sum, q)
	})
}

func (t *tally) fold(amounts *ast.Term, combine func(sofar, next resource.Quantity) resource.Quantity) error {
	return eachAmount(amounts, func(key *ast.Term, q resource.Quantity) error {
		name, ok := key.Value.(ast.String)
		if !ok {
			return errNotAmounts
		}
		each := t.entry(name, key)
		each.sum = combine(each.sum, q)
		return nil
	})
}

func (t *tally) entry(name ast.String, key *ast.Term) *tallyEntry {
	for i := range min(len(t.entries), scanned) {
		if t.entries[i].name == name {
			return &t.entries[i]
		}
	}
	if i, ok := t.index[name]; ok {
		return &t.entries[i]
	}
	switch n := len(t.entries); {
	case n == 0:
		t.entries = make([]tallyEntry, 0, 6)
	case n == scanned:
		t.index = map[ast.String]int{name: n}
	case n > scanned:
		t.index[name] = n
	}
	t.entries = append(t.entries, tallyEntry{name: name, key: key})
	return &t.entries[len(t.entries)-1]
}

func (t *tally) term() *ast.Term {
	var buffer [8][2]*ast.Term
	pairs := buffer[:0]
	for i := range t.entries {
		if each := &t.entries[i]; !each.sum.IsZero() {
			pairs = append(pairs, ast.Item(each.key, ast.StringTerm(quantity.Format(each.sum))))
		}
	}
	return ast.ObjectTerm(pairs...)
}
