package direct

import (
	"github.com/open-policy-agent/opa/v1/ast"
)

// withShortcut spares OPA's object.union and object.union_n their deep copy where all operands but one are empty, as
// defaults mostly are. Terms never change, so that one can be shared.
func withShortcut(name string, builtin function) function {
	if name != ast.ObjectUnion.Name && name != ast.ObjectUnionN.Name {
		return builtin
	}
	return func(ev *evaluation, args []*ast.Term) *ast.Term {
		operands := args
		if len(args) == 1 {
			list, isList := args[0].Value.(*ast.Array)
			if !isList {
				return builtin(ev, args)
			}
			operands = elements(list)
		}
		if only := onlyFilled(operands); only != nil {
			return only
		}
		return builtin(ev, args)
	}
}

// onlyFilled returns the one of some objects that has entries, or any if none has. It is nil for several, or for what is no object.
func onlyFilled(objects []*ast.Term) *ast.Term {
	var only *ast.Term
	isFilled := false
	for _, t := range objects {
		o, isObject := t.Value.(ast.Object)
		switch {
		case !isObject, isFilled && o.Len() > 0:
			return nil
		case !isFilled:
			only, isFilled = t, o.Len() > 0
		}
	}
	return only
}
