package cel

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/containers"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	kro "github.com/kubernetes-sigs/kro/pkg/cel/library"

	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// walker finds free variables and calls. It also keeps an upper bound on the size of each term's type.
type walker struct {
	env         *Env
	syntax      *Syntax
	parents     []ast.Expr
	locals      []local
	largestType int
}

type local struct {
	name string
	size int
}

func (w *walker) walk(e ast.Expr) (size int) {
	if e.Kind() == ast.IdentKind {
		return w.ident(e)
	}
	w.parents = append(w.parents, e)
	switch e.Kind() {
	case ast.SelectKind:
		size = w.walk(e.AsSelect().Operand())
	case ast.CallKind:
		size = w.call(e)
	case ast.ListKind:
		size = w.walkAll(e.AsList().Elements()) + 1
	case ast.MapKind:
		var keys, values int
		for _, entry := range e.AsMap().Entries() {
			keys, values = max(keys, w.walk(entry.AsMapEntry().Key())), max(values, w.walk(entry.AsMapEntry().Value()))
		}
		size = keys + values + 1
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			w.walk(field.AsStructField().Value())
		}
	case ast.ComprehensionKind:
		size = w.comprehension(e.AsComprehension())
	default:
	}
	w.parents = w.parents[:len(w.parents)-1]
	w.largestType = max(w.largestType, size)
	return min(size, MaxTerms+1)
}

func (w *walker) walkAll(terms []ast.Expr) (size int) {
	for _, term := range terms {
		size = max(size, w.walk(term))
	}
	return size
}

func (w *walker) comprehension(c ast.ComprehensionExpr) int {
	items, start, outer := w.walk(c.IterRange()), w.walk(c.AccuInit()), len(w.locals)
	w.locals = append(w.locals, local{c.AccuVar(), start}, local{c.IterVar(), items}, local{c.IterVar2(), items})
	w.walk(c.LoopCondition())
	step := w.walk(c.LoopStep())
	w.locals = append(w.locals[:outer], local{c.AccuVar(), max(start, step)})
	size := w.walk(c.Result())
	w.locals = w.locals[:outer]
	return size
}

func (w *walker) call(e ast.Expr) int {
	call := e.AsCall()
	name, args, span := call.FunctionName(), call.Args(), w.syntax.callSpan(e.ID())
	size, receiver := 0, ""
	if call.IsMemberFunction() {
		receiver, _ = containers.ToQualifiedName(call.Target())
		if receiver != "" && w.env.hasFunction(receiver+"."+name) || w.isRuntime(receiver, name) || isSetsContains(receiver, name, args) {
			name = receiver + "." + name
		} else {
			size = w.walk(call.Target())
		}
	}
	w.record(name, span, args)
	if outer := len(w.locals); !w.env.hasFunction(name) && name != NewCondition && name != GetCondition {
		w.unknownFunction(receiver, strings.TrimPrefix(name, receiver+"."), span)
		if len(args) > 1 && args[0].Kind() == ast.IdentKind { // Probably a misspelt macro, and this its variable.
			w.locals = append(w.locals, local{name: args[0].AsIdent()})
			defer func() { w.locals = w.locals[:outer] }()
		}
	}
	if name == "cel.@mapInsert" && len(args) == 3 {
		return max(w.walk(args[0]), w.walk(args[1])+w.walk(args[2])+1)
	}
	return max(size, w.walkAll(args))
}

// isSetsContains recognises the one function of a library we lack whose name is also a method's, which takes one argument.
func isSetsContains(receiver, name string, args []ast.Expr) bool {
	return receiver == "sets" && name == "contains" && len(args) == 2
}

func (w *walker) isRuntime(receiver, name string) bool {
	return w.env.library.Runtime && (receiver+"."+name == NewCondition || receiver+"."+name == GetCondition)
}

func (w *walker) record(name string, span Span, args []ast.Expr) {
	call := Call{Function: name, Span: span}
	if len(args) > 0 {
		n, _ := args[0].AsLiteral().(types.Int)
		call.Literal = int64(n)
	}
	w.syntax.Calls = append(w.syntax.Calls, call)
	if name == lookupFunction && w.env.library.Declaration && len(args) == 1 && !isTypeLiteral(args[0]) {
		message := `lookup takes a literal group and kind without a version, such as "apps/Deployment" or "ConfigMap"`
		w.syntax.Faults = append(w.syntax.Faults, Fault{Span: span, Message: message})
	}
	if name != NewCondition || len(args) != 1 {
		return
	}
	for _, entry := range args[0].AsMap().Entries() {
		status, isLiteral := entry.AsMapEntry().Value().AsLiteral().(types.String)
		if entry.AsMapEntry().Key().AsLiteral() == types.String("status") && isLiteral && !kro.IsValidConditionStatus(string(status)) {
			message := fmt.Sprintf("the status of a condition is True, False or Unknown, not %.40q", status)
			w.syntax.Faults = append(w.syntax.Faults, Fault{Span: span, Message: message})
		}
	}
}

func (w *walker) unknownFunction(receiver, name string, span Span) {
	if len(w.syntax.Faults) >= maxFaults {
		return
	}
	names := w.env.functionNames()
	if receiver != "" && !strings.Contains(receiver, ".") {
		isNamespace := func(known string) bool { return strings.HasPrefix(known, receiver+".") }
		if slices.ContainsFunc(names, isNamespace) || slices.Contains([]string{"math", "sets", "time", "runtime", "simpleSchema"}, receiver) {
			name = receiver + "." + name
		}
	}
	message := fmt.Sprintf("this kind of graph has no function %.80q", name)
	if w.env.library.Declaration {
		message = fmt.Sprintf("there is no function %.80q", name)
	}
	if nearest := suggest.Closest(name, names); nearest == name && name != "deepMerge" {
		message = fmt.Sprintf("the macro %q is called with the wrong arguments", name)
	} else if nearest != "" && nearest != name {
		message += fmt.Sprintf("; did you mean %q?", nearest)
	}
	w.syntax.Faults = append(w.syntax.Faults, Fault{Span: span, Message: message})
}

func (w *walker) ident(e ast.Expr) int {
	for _, bound := range slices.Backward(w.locals) {
		if bound.name == e.AsIdent() {
			return bound.size
		}
	}
	name, offset := strings.TrimPrefix(e.AsIdent(), "."), w.syntax.offsetOf(e.ID())
	use := Use{Name: name, Span: Span{offset, len(name)}}
	use.First = !slices.ContainsFunc(w.syntax.runes[:offset], func(r rune) bool { return !unicode.IsSpace(r) })
	w.classify(&use, e)
	for _, parent := range slices.Backward(w.parents) {
		field, ok := selection(parent, e)
		if !ok {
			break
		}
		use.Path, e = append(use.Path, field), parent
	}
	w.syntax.Uses = append(w.syntax.Uses, use)
	return 0
}

// classify looks at the term directly around a variable.
func (w *walker) classify(use *Use, e ast.Expr) {
	if len(w.parents) == 0 {
		return
	}
	parent := w.parents[len(w.parents)-1]
	use.Ranged = parent.Kind() == ast.ComprehensionKind && parent.AsComprehension().IterRange() == e
	call := parent.AsCall()
	switch name := call.FunctionName(); {
	case name == operators.OptSelect || name == operators.OptIndex:
		use.Soft = call.Args()[0] == e
	case !call.IsMemberFunction() || call.Target() != e:
	case !w.env.hasFunction(name):
		use.Doubtful = true
	case name == dependencies:
		use.Dependencies = true
	case name == ready || name == updated:
		use.Path = []string{lifecyclePrefix + name}
		use.Soft = len(w.parents) > 1 && isLifecycleDefault(w.parents[len(w.parents)-2]) && w.parents[len(w.parents)-2].AsCall().Target() == parent
	}
}

// isLifecycleDefault recognises x.ready().orValue(...) and x.updated().orValue(...).
func isLifecycleDefault(e ast.Expr) bool {
	if call := e.AsCall(); call.FunctionName() != "orValue" || !call.IsMemberFunction() {
		return false
	}
	name := e.AsCall().Target().AsCall().FunctionName()
	return name == ready || name == updated
}

// selection returns the field that parent selects from operand, plainly or optionally.
func selection(parent, operand ast.Expr) (string, bool) {
	if parent.Kind() == ast.SelectKind {
		return parent.AsSelect().FieldName(), true
	}
	if call := parent.AsCall(); call.FunctionName() == operators.OptSelect && call.Args()[0] == operand {
		return asString(call.Args()[1].AsLiteral()), true
	}
	return "", false
}
