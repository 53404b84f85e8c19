package builtins

import (
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/calc"
	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/domain/selector"
)

func sidecarBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define3("kruise.size(expr, variable, amount)",
			"What a container gets from a SidecarSet expression: `{\"value\"}` or `{\"error\"}`, with `\"overflow\": true` if a step left the range of int64.",
			func(_ *Env, expr, variable string, amount resource.Quantity) (calculation, error) {
				return calculated(calc.Eval(expr, map[string]resource.Quantity{variable: amount})), nil
			}),
		define2("kruise.trial(expr, variable)",
			"`kruise.size` as it runs when a SidecarSet is applied, with the variable as the number 1. `malformed` lists the literals that are read as 0.",
			func(_ *Env, expr, variable string) (calculation, error) {
				return calculated(calc.Trial(expr, variable)), nil
			}),
		define1("kruise.conflicts(sets)",
			"Admits `[{\"name\", \"base\", \"selector\", \"namespace_selector\", \"claims\"}]` in order, and returns `[{\"index\", \"claim\", \"holder\"}]` for each claim that an overlapping earlier set holds.",
			func(_ *Env, sets []selector.Claimant) ([]selector.Conflict, error) {
				return selector.Conflicts(sets), nil
			}),
		define1("selector.error(selector)", "Why a label selector is not valid; undefined if it is.",
			func(_ *Env, s *metav1.LabelSelector) (*string, error) {
				if _, err := selector.Compile([]*metav1.LabelSelector{s}); err != nil {
					return new(err.Error()), nil //nolint:nilerr // Bad input is data.
				}
				return nil, nil
			}),
		define2("selector.matches(selector, labels)", "Whether a label selector matches. An empty one matches everything.",
			func(_ *Env, s *metav1.LabelSelector, labels map[string]string) (bool, error) {
				set, err := selector.Compile([]*metav1.LabelSelector{s})
				return len(set.Matching(labels)) > 0, err
			}),
		define2("selector.matching(selectors, labels)",
			"The indexes of the selectors that match. The array is compiled once, so pass the same one each time.", matchingSelectors),
		define2("selector.selecting(selectors, namespace)",
			"For an array of `{\"labels\", \"annotations\"}` as a ClusterResourceQuota has them, the indexes of those by which a namespace is "+
				"`selected`, and of those that are `undecided` because its Namespace is absent or holds a placeholder. `null` selects nothing.",
			selecting),
	}
}

type calculation struct {
	valueOrError
	Overflow  bool     `json:"overflow,omitempty"`
	Malformed []string `json:"malformed,omitempty"`
}

func calculated(result calc.Result, err error) calculation {
	c := calculation{Overflow: result.Overflow, Malformed: result.Malformed}
	if err != nil {
		c.Error = err.Error()
	} else {
		c.Value = quantity.Format(quantity.RoundUp(result.Quantity(), resource.Milli))
	}
	return c
}

type selectorsKey struct{ array *ast.Array }

func matchingSelectors(env *Env, selectors *ast.Term, labels map[string]string) ([]int, error) {
	compile := func() (selector.Set, error) {
		var decoded []*metav1.LabelSelector
		if err := term.Decode(selectors, &decoded, env); err != nil {
			return nil, err
		}
		return selector.Compile(decoded)
	}
	array, ok := selectors.Value.(*ast.Array)
	if !ok {
		return nil, errors.New("expected an array of selectors")
	}
	set, err := memoOrError(env, selectorsKey{array}, compile)
	return set.Matching(labels), err
}
