package builtins

import (
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/selector"
)

// selection holds indexes of selectors.
type selection struct {
	Selected  []int `json:"selected"`
	Undecided []int `json:"undecided"`
}

type namespaceSelectorsKey struct{ array *ast.Array }

func selecting(env *Env, selectors *ast.Term, name string) (selection, error) {
	array, ok := selectors.Value.(*ast.Array)
	if !ok {
		return selection{}, errors.New("expected an array of selectors")
	}
	compiled, err := memoOrError(env, namespaceSelectorsKey{array}, func() ([]*selector.Namespaces, error) {
		return compileNamespaceSelectors(env, selectors)
	})
	namespace := selector.NamespaceOf(name, env.Inventory.Get("Namespace", "", name))
	var found selection
	for i, s := range compiled {
		switch s.Judge(namespace) {
		case selector.Selected:
			found.Selected = append(found.Selected, i)
		case selector.Undecided:
			found.Undecided = append(found.Undecided, i)
		case selector.Excluded:
		}
	}
	return found, err
}

func compileNamespaceSelectors(env *Env, selectors *ast.Term) (compiled []*selector.Namespaces, err error) {
	var decoded []*selector.OfNamespaces
	if err := term.Decode(selectors, &decoded, env); err != nil {
		return nil, err
	}
	compiled = make([]*selector.Namespaces, len(decoded))
	for i, s := range decoded {
		if s == nil {
			continue
		}
		if compiled[i], err = s.Compile(); err != nil {
			return nil, err
		}
	}
	return compiled, nil
}
