package policy

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// MarkBaseReaders sets ReadsBase on the rules that may call a builtin which needs the base, directly or not. The entry
// points of one package share an id, and so the mark.
func (p *Program) MarkBaseReaders() {
	readers := map[string]bool{}
	for _, entry := range p.set.Rules {
		readers[entry.ID] = readers[entry.ID] || slices.ContainsFunc(p.reach(entry), callsForBase)
	}
	for _, entry := range p.set.Rules {
		entry.ReadsBase = readers[entry.ID]
	}
}

func callsForBase(rule *ast.Rule) bool {
	found := false
	ast.WalkExprs(rule, func(expr *ast.Expr) bool {
		if expr.IsCall() {
			name := expr.Operator().String()
			found = found || name == "inventory.earlier" || strings.HasPrefix(name, "update.")
		}
		return found
	})
	return found
}
