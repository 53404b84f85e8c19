package precompiled

import (
	"encoding/json"

	"github.com/open-policy-agent/opa/v1/ast"
)

// reader panics on content that writer did not write.
type reader struct{ rest string }

func (r *reader) number() int {
	n := 0
	for shift := 0; ; shift += 7 {
		b := r.rest[0]
		r.rest = r.rest[1:]
		if n |= int(b&0x7f) << shift; b < 0x80 {
			return n
		}
	}
}

func (r *reader) text() string {
	n := r.number()
	text := r.rest[:n]
	r.rest = r.rest[n:]
	return text
}

func (r *reader) flag() bool { return r.number() == 1 }

func (r *reader) module() *ast.Module {
	m := &ast.Module{Package: &ast.Package{Path: r.terms()}}
	for range r.number() {
		m.Rules = append(m.Rules, r.rule(m))
	}
	return m
}

func (r *reader) rule(m *ast.Module) *ast.Rule {
	rule := &ast.Rule{Module: m, Default: r.flag()}
	rule.Head = &ast.Head{Reference: r.terms(), Args: r.terms(), Key: r.term(), Value: r.term()}
	if rule.Body = r.body(); r.flag() {
		rule.Else = r.rule(m)
	}
	return rule
}

func (r *reader) body() ast.Body {
	body := make(ast.Body, r.number())
	for i := range body {
		body[i] = &ast.Expr{Index: i, Negated: r.flag()}
		switch r.number() {
		case tagTermExpr:
			body[i].Terms = r.term()
		case tagCallExpr:
			body[i].Terms = r.terms()
		default:
			parts := r.terms()
			body[i].Terms = &ast.Every{Key: parts[0], Value: parts[1], Domain: parts[2], Body: r.body()}
		}
	}
	return body
}

func (r *reader) terms() []*ast.Term {
	terms := make([]*ast.Term, r.number())
	for i := range terms {
		terms[i] = r.term()
	}
	return terms
}

func (r *reader) term() *ast.Term {
	switch tag := r.number(); tag {
	case tagAbsent:
		return nil
	case tagNull:
		return ast.NullTerm()
	case tagTrue, tagFalse:
		return ast.InternedTerm(tag == tagTrue)
	case tagNumber:
		return ast.NumberTerm(json.Number(r.text()))
	case tagString:
		return ast.InternedTerm(r.text())
	case tagVar:
		return ast.VarTerm(r.text())
	default:
		return r.composite(tag, r.terms())
	}
}

func (r *reader) composite(tag int, parts []*ast.Term) *ast.Term {
	switch tag {
	case tagRef:
		return ast.RefTerm(parts...)
	case tagArray:
		return ast.ArrayTerm(parts...)
	case tagSet:
		return ast.SetTerm(parts...)
	case tagArrayComprehension:
		return ast.ArrayComprehensionTerm(parts[0], r.body())
	case tagSetComprehension:
		return ast.SetComprehensionTerm(parts[0], r.body())
	case tagObjectComprehension:
		return ast.ObjectComprehensionTerm(parts[0], parts[1], r.body())
	default:
		pairs := make([][2]*ast.Term, len(parts)/2)
		for i := range pairs {
			pairs[i] = ast.Item(parts[2*i], parts[2*i+1])
		}
		return ast.ObjectTerm(pairs...)
	}
}
