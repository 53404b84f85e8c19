package builtins

import (
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// Grouping in Rego is quadratic unless the compiler happens to index the comprehension, which it never does in a function.
func pairsBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define1("pairs.group(pairs)", "For an array of `[key, value]` with string keys, each key's values in their order.",
			func(_ *Env, pairs []*ast.Term) (map[string][]*ast.Term, error) {
				groups := map[string][]*ast.Term{}
				for _, pair := range pairs {
					items, ok := pair.Value.(*ast.Array)
					if !ok || items.Len() != 2 {
						return nil, errors.New("expected [key, value]")
					}
					key, ok := items.Elem(0).Value.(ast.String)
					if !ok {
						return nil, errors.New("expected a string as key")
					}
					groups[string(key)] = append(groups[string(key)], items.Elem(1))
				}
				return groups, nil
			}),
	}
}
