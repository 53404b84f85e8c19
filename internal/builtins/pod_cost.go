package builtins

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
	corev1 "k8s.io/api/core/v1"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/pod"
)

// mostCosts bounds what podCosts keeps, at about a kilobyte each.
const mostCosts = 4096

// podCosts remembers what pods cost. Each workload asks several times, and a fleet's pods come in few sizes.
type podCosts struct {
	bySizes sync.Map
	count   atomic.Int64
}

func podCost(env *Env, containers []*ast.Term, podLevel, overhead *ast.Term) (*ast.Term, error) {
	key := make([]byte, 0, 512)
	for _, c := range containers {
		key = appendSizes(appendTerm(key, c.Get(ast.InternedTerm("role"))), c)
	}
	sizes := string(appendTerm(appendSizes(key, podLevel), overhead))
	if known, ok := env.costs.bySizes.Load(sizes); ok {
		return known.(*ast.Term), nil
	}
	var (
		list  []pod.Container
		own   pod.Resources
		fixed corev1.ResourceList
	)
	err := errors.Join(term.Decode(ast.ArrayTerm(containers...), &list, env), term.Decode(podLevel, &own, env), term.Decode(overhead, &fixed, env))
	if err != nil {
		return nil, err
	}
	cost := term.Encode(pod.Cost(list, own, fixed), env)
	if env.costs.count.Add(1) <= mostCosts {
		env.costs.bySizes.Store(sizes, cost)
	}
	return cost, nil
}

func appendSizes(key []byte, resources *ast.Term) []byte {
	return appendTerm(appendTerm(key, resources.Get(ast.InternedTerm("requests"))), resources.Get(ast.InternedTerm("limits")))
}

// appendTerm appends a term, which may be nil, as Rego writes it.
func appendTerm(key []byte, t *ast.Term) []byte {
	if t != nil {
		key, _ = t.AppendText(key) // No term of ours fails to print.
	}
	return append(key, ';')
}
