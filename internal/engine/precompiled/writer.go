package precompiled

import (
	"encoding/binary"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
)

// writer and reader mirror each other, method by method.
type writer struct {
	out []byte
	err error
}

func (w *writer) number(n int) { w.out = binary.AppendUvarint(w.out, uint64(n)) }

func (w *writer) text(s string) {
	w.number(len(s))
	w.out = append(w.out, s...)
}

func (w *writer) flag(set bool) {
	if set {
		w.number(1)
	} else {
		w.number(0)
	}
}

func (w *writer) module(m *ast.Module) {
	w.terms(m.Package.Path)
	w.number(len(m.Rules))
	for _, rule := range m.Rules {
		w.rule(rule)
	}
}

func (w *writer) rule(rule *ast.Rule) {
	w.flag(rule.Default)
	w.terms(rule.Head.Ref())
	w.terms(rule.Head.Args)
	w.term(rule.Head.Key)
	w.term(rule.Head.Value)
	w.body(rule.Body)
	if w.flag(rule.Else != nil); rule.Else != nil {
		w.rule(rule.Else)
	}
}

func (w *writer) body(body ast.Body) {
	w.number(len(body))
	for _, expr := range body {
		w.flag(expr.Negated)
		switch terms := expr.Terms.(type) {
		case *ast.Term:
			w.number(tagTermExpr)
			w.term(terms)
		case []*ast.Term:
			w.number(tagCallExpr)
			w.terms(terms)
		case *ast.Every:
			w.number(tagEveryExpr)
			w.terms([]*ast.Term{terms.Key, terms.Value, terms.Domain})
			w.body(terms.Body)
		default:
			w.err = fmt.Errorf("cannot encode %v", expr)
		}
		if len(expr.With) > 0 {
			w.err = fmt.Errorf("cannot encode %v", expr)
		}
	}
}

func (w *writer) terms(terms []*ast.Term) {
	w.number(len(terms))
	for _, t := range terms {
		w.term(t)
	}
}

func (w *writer) term(t *ast.Term) {
	if t == nil {
		w.number(tagAbsent)
		return
	}
	var parts []*ast.Term
	scalar := func(tag int, text string) { w.number(tag); w.text(text) }
	composite := func(tag int, terms ...*ast.Term) { w.number(tag); w.terms(terms) }
	switch v := t.Value.(type) {
	case ast.Null:
		w.number(tagNull)
	case ast.Boolean:
		w.number(map[ast.Boolean]int{true: tagTrue, false: tagFalse}[v])
	case ast.Number:
		scalar(tagNumber, string(v))
	case ast.String:
		scalar(tagString, string(v))
	case ast.Var:
		scalar(tagVar, string(v))
	case ast.Ref:
		composite(tagRef, v...)
	case *ast.Array:
		v.Foreach(func(item *ast.Term) { parts = append(parts, item) })
		composite(tagArray, parts...)
	case ast.Set:
		composite(tagSet, v.Slice()...)
	case ast.Object:
		v.Foreach(func(key, item *ast.Term) { parts = append(parts, key, item) })
		composite(tagObject, parts...)
	case *ast.ArrayComprehension:
		composite(tagArrayComprehension, v.Term)
		w.body(v.Body)
	case *ast.SetComprehension:
		composite(tagSetComprehension, v.Term)
		w.body(v.Body)
	case *ast.ObjectComprehension:
		composite(tagObjectComprehension, v.Key, v.Value)
		w.body(v.Body)
	default:
		w.err = fmt.Errorf("cannot encode %v", t)
	}
}
