package cel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	apiserver "k8s.io/apiserver/pkg/cel"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// explain words one of the checker's errors. It is false for an unknown function, which Parse has reported.
func (s *scope) explain(syntax *Syntax, err *cel.Error) (Fault, bool) {
	_, name, _ := strings.Cut(err.Message, "'")
	name, rest, _ := strings.Cut(name, "'")
	fault := Fault{Category: Mismatch, Span: syntax.callSpan(err.ExprID)}
	message := err.Message
	switch {
	case strings.HasPrefix(message, "undeclared reference"):
		fault.Category, fault.Message = Invalid, fmt.Sprintf("%s names the unknown type %.80q", Quote(syntax.Source), name)
		return fault, len(syntax.Faults) == 0
	case strings.HasPrefix(message, "undefined field"):
		return s.unknownField(syntax, err.ExprID, name), true
	case strings.HasPrefix(message, "found no matching overload"):
		if slices.ContainsFunc(syntax.Faults, func(f Fault) bool { return f.Span == fault.Span }) {
			return fault, false
		}
		if symbol, ok := operators.FindReverse(name); ok {
			name = cmp.Or(symbol, strings.ReplaceAll(name, "_", ""))
		}
		message = fmt.Sprintf("there is no %q for %s", name, strings.Trim(strings.TrimPrefix(rest, " applied to "), "'"))
	}
	fault.Message = fmt.Sprintf("in %s, %.200s", Quote(syntax.Source), strings.ReplaceAll(message, structPrefix, "object "))
	return fault, true
}

func (s *scope) unknownField(syntax *Syntax, id int64, name string) Fault {
	fault := Fault{Category: UnknownField, Span: syntax.fieldSpan(id, name)}
	parent := s.operandOf(syntax, id)
	names := parent.Type.FieldNames()
	for i, plain := range names {
		if escaped, ok := apiserver.Escape(plain); ok && strings.ContainsAny(plain, "-./") {
			names[i] = escaped
		}
	}
	fault.Parent, fault.Nearest = parent.Path, unescape(suggest.Closest(name, names))
	hint := suggest.Hint(name, names)
	if below := levelBelow(parent.Type, name); fault.Nearest == "" && below != "" {
		hint = fmt.Sprintf("; did you mean %q?", parent.Path+"."+below+"."+name)
	}
	fault.Message = fmt.Sprintf("%s has no field %.80q%s", cmp.Or(parent.Path, "the value"), name, hint)
	return fault
}

// levelBelow returns the part of an object that has a field which was looked for at its top, or "".
func levelBelow(t *schema.Type, name string) string {
	for _, part := range []string{"spec", "status", "metadata"} {
		if inner, _ := t.Field(part); t.Is(schema.Struct) && slices.Contains(inner.FieldNames(), name) {
			return part
		}
	}
	return ""
}

// operandOf finds the struct from which a term selects. A failed check returns no types, so this checks the
// expression again with a provider that notes where it is asked for the field.
func (s *scope) operandOf(syntax *Syntax, id int64) Typed {
	tree, _ := s.env.Parse(syntax.Source)
	ast.PostOrderVisit(tree.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.ID() != id {
			return
		}
		operand := e.AsSelect().Operand()
		if e.Kind() == ast.CallKind {
			operand = e.AsCall().Args()[0]
		}
		e.SetKindCase(ast.NewExprFactory().NewSelect(id, operand, probe))
	}))
	spy := &spy{scope: s}
	_, _ = must(s.env.Extend(cel.CustomTypeProvider(spy))).Check(tree) // Only the question matters.
	return spy.asked
}

// probe is a field name that no expression can hold.
const probe = "@probe"

type spy struct {
	*scope
	asked Typed
}

// FindStructFieldType implements types.Provider.
func (s *spy) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	if field == probe {
		s.asked = s.typed(cel.ObjectType(name))
	}
	return s.scope.FindStructFieldType(name, field)
}
