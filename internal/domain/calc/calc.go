// Package calc evaluates the resource expressions of an OpenKruise SidecarSet, such as max(cpu*50%, 50m).
//
// It reproduces what the cluster computes, rounding errors and silent zeros included, and says when it met one.
package calc

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/api/resource"
)

// The limits on an expression.
const (
	MaxLength = 10_000
	MaxDepth  = 200
)

// Result is an expression's value.
type Result struct {
	value value
	// Malformed lists the literals, such as 200MB, that the cluster silently reads as 0. It is set on an error too.
	Malformed []string
	// Overflow says that a step left the range of int64 milli-units, so the cluster's figure is arbitrary.
	// It is set on an error too.
	Overflow bool
}

// String prints the value as OpenKruise does.
func (r Result) String() string { return r.value.String() }

// Quantity returns the value as a container gets it: a bare number means cores or bytes.
func (r Result) Quantity() resource.Quantity { return new(arithmetic).promote(r.value) }

// Eval evaluates expr with the given variables, whose names are in lower case.
func Eval(expr string, vars map[string]resource.Quantity) (Result, error) {
	return run(expr, func(name string) (value, bool) {
		q, ok := vars[name]
		return value{isQuantity: true, quantity: q}, ok
	})
}

// Trial evaluates expr as OpenKruise does when a SidecarSet is applied: with one variable, bound to the number 1.
func Trial(expr, variable string) (Result, error) {
	return run(expr, func(name string) (value, bool) { return value{number: 1}, name == variable })
}

func run(expr string, lookup func(string) (value, bool)) (Result, error) {
	if len(expr) > MaxLength {
		return Result{}, fmt.Errorf("the expression is longer than the limit of %d characters", MaxLength)
	}
	p := parser{source: expr, lookup: lookup, next: scan(expr, 0)}
	v := p.sum()
	p.expect(end)
	if p.err == nil && v.isNegative() {
		p.err = fmt.Errorf("calculation result is negative: %s", v)
	}
	p.promote(v) // The result is stored as a quantity, which can overflow too.
	return Result{value: v, Malformed: p.malformed, Overflow: p.overflow}, p.err
}

// parser evaluates as it parses. It stops at the first fault.
type parser struct {
	arithmetic
	source    string
	lookup    func(string) (value, bool)
	next      token
	depth     int
	malformed []string
	err       error
}

func (p *parser) advance() token {
	t := p.next
	if t.kind != end {
		p.next = scan(p.source, t.offset+len(t.text))
	}
	return t
}

func (p *parser) fail(err error) {
	if err != nil && p.err == nil {
		p.err, p.next = err, token{kind: end}
	}
}

func (p *parser) unexpected(t token) {
	if t.kind == end {
		p.fail(errors.New("parse error: the expression ends too early"))
		return
	}
	p.fail(fmt.Errorf("parse error: unexpected %q at character %d", t.text, utf8.RuneCountInString(p.source[:t.offset])+1))
}

func (p *parser) expect(kind rune) {
	if t := p.advance(); t.kind != kind {
		p.unexpected(t)
	}
}

func (p *parser) sum() value {
	v := p.product()
	for p.next.kind == '+' || p.next.kind == '-' {
		operator := p.advance().kind
		v = p.add(v, operator, p.product())
	}
	return v
}

func (p *parser) product() value {
	v := p.atom()
	for p.next.kind == '*' || p.next.kind == '/' {
		operation := p.multiply
		if p.advance().kind == '/' {
			operation = p.divide
		}
		var err error
		v, err = operation(v, p.atom())
		p.fail(err)
	}
	return v
}

func (p *parser) atom() value {
	if p.depth++; p.depth > MaxDepth {
		p.fail(fmt.Errorf("the expression is nested deeper than the limit of %d", MaxDepth))
	}
	defer func() { p.depth-- }()
	switch t := p.advance(); t.kind {
	case literal:
		v, malformed, err := readLiteral(t.text)
		if p.fail(err); malformed {
			p.malformed = append(p.malformed, t.text)
		}
		return v
	case name:
		if p.next.kind == '(' {
			return p.call(t.text)
		}
		v, bound := p.lookup(strings.ToLower(t.text))
		if !bound {
			p.fail(fmt.Errorf("undefined variable: %s", strings.ToLower(t.text)))
		}
		return v
	case '(':
		v := p.sum()
		p.expect(')')
		return v
	case '-':
		return p.atom().negated()
	default:
		p.unexpected(t)
		return value{}
	}
}

func (p *parser) call(function string) value {
	p.expect('(')
	args := []value{p.sum()}
	if p.next.kind == ',' {
		p.advance()
		args = append(args, p.sum())
	}
	p.expect(')')
	switch lower := strings.ToLower(function); {
	case lower != "max" && lower != "min":
		p.fail(fmt.Errorf("unknown function: %s", function))
	case len(args) != 2:
		p.fail(fmt.Errorf("%s function requires exactly 2 arguments, got 1", lower))
	default:
		return p.extreme(args[0], args[1], lower == "max")
	}
	return value{}
}
