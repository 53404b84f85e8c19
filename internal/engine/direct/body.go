package direct

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// A continuation translates what follows. It is called when the scope has reached that point.
type continuation func() goal

func (s *scope) body(body ast.Body, last continuation) goal {
	if len(body) == 0 {
		return last()
	}
	expr, then := body[0], func() goal { return s.body(body[1:], last) }
	if len(expr.With) > 0 {
		panic(unsupported(expr))
	}
	if !expr.Negated {
		return s.expression(expr, then)
	}
	holds, next := s.inner().expression(expr, found), then()
	return func(ev *evaluation, f frame) bool { return !holds(ev, f) && next(ev, f) }
}

// found ends a search for any solution, which then returns whether there is one.
func found() goal { return func(*evaluation, frame) bool { return true } }

func (s *scope) expression(expr *ast.Expr, then continuation) goal {
	switch terms := expr.Terms.(type) {
	case *ast.Term:
		return s.each(terms, func(v value) goal { return test(v, then()) })
	case *ast.Every:
		return s.every(terms, then)
	case []*ast.Term:
		if expr.IsEquality() {
			return s.unify(terms[1], terms[2], then)
		}
		call, output := s.call(expr)
		if output == nil {
			return test(call, then())
		}
		return s.assign(output, call, then)
	default:
		panic(unsupported(expr))
	}
}

// test goes on if v is neither undefined nor false.
func test(v value, next goal) goal {
	return func(ev *evaluation, f frame) bool {
		t := v(ev, f)
		if t == nil {
			return false
		}
		truth, isBool := t.Value.(ast.Boolean)
		return (!isBool || bool(truth)) && next(ev, f)
	}
}

func (s *scope) unify(a, b *ast.Term, then continuation) goal {
	generates := func(t *ast.Term) bool { _, isRef := t.Value.(ast.Ref); return isRef || s.known(t) }
	if _, isRef := a.Value.(ast.Ref); !generates(b) || isRef && s.unknown(a) {
		a, b = b, a
	}
	if !generates(b) {
		panic(unsupported(ast.Equality.Expr(a, b)))
	}
	return s.each(b, func(v value) goal { return s.assign(a, v, then) })
}

// assign goes on if v is defined and fits the pattern.
func (s *scope) assign(pattern *ast.Term, v value, then continuation) goal {
	if name, isVar := pattern.Value.(ast.Var); isVar && s.unknown(pattern) {
		slot := s.bind(name)
		next := then()
		return func(ev *evaluation, f frame) bool {
			f[slot] = v(ev, f)
			return f[slot] != nil && next(ev, f)
		}
	}
	fits := s.pattern(pattern)
	next := then()
	return func(ev *evaluation, f frame) bool {
		t := v(ev, f)
		return t != nil && fits(ev, f, t) && next(ev, f)
	}
}

// A matcher binds a pattern's new variables to the parts of a term, and reports whether the rest is equal.
type matcher func(*evaluation, frame, *ast.Term) bool

func (s *scope) pattern(pattern *ast.Term) matcher {
	if s.known(pattern) {
		v := s.value(pattern)
		return func(ev *evaluation, f frame, t *ast.Term) bool {
			want := v(ev, f)
			return want != nil && want.Equal(t)
		}
	}
	switch p := pattern.Value.(type) {
	case ast.Var:
		slot := s.bind(p)
		return func(_ *evaluation, f frame, t *ast.Term) bool { f[slot] = t; return true }
	case *ast.Array:
		var items []matcher
		p.Foreach(func(item *ast.Term) { items = append(items, s.pattern(item)) })
		return func(ev *evaluation, f frame, t *ast.Term) bool {
			array, fits := t.Value.(*ast.Array)
			fits = fits && array.Len() == len(items)
			for i := 0; fits && i < len(items); i++ {
				fits = items[i](ev, f, array.Elem(i))
			}
			return fits
		}
	default:
		panic(unsupported(pattern))
	}
}

// each translates a term that may be a reference with new variables in it. Use gets the value of each solution.
func (s *scope) each(t *ast.Term, use func(value) goal) goal {
	if s.known(t) {
		return use(s.value(t))
	}
	ref, isRef := t.Value.(ast.Ref)
	if !isRef || s.unknown(ref[0]) {
		panic(unsupported(t))
	}
	open := slices.IndexFunc(ref, s.unknown)
	collection, key := s.lookup(ref[:open]), s.pattern(ref[open])

	// The member gets a variable of its own, from which the rest of the reference goes on.
	member := ast.Var("$member" + ast.InternedTerm(*s.size).String())
	slot := s.bind(member)
	next := s.each(ast.RefTerm(slices.Concat(ast.Ref{ast.NewTerm(member)}, ref[open+1:])...), use)
	return func(ev *evaluation, f frame) bool {
		return until(collection(ev, f), func(k, v *ast.Term) bool {
			f[slot] = v
			return key(ev, f, k) && next(ev, f)
		})
	}
}

// until visits the members of a collection in OPA's order, until visit returns true. Anything else has no members.
func until(collection *ast.Term, visit func(key, member *ast.Term) bool) bool {
	if collection == nil {
		return false
	}
	switch c := collection.Value.(type) {
	case *ast.Array:
		for i := range c.Len() {
			if visit(ast.InternedTerm(i), c.Elem(i)) {
				return true
			}
		}
	case ast.Set:
		for _, member := range c.Slice() {
			if visit(member, member) {
				return true
			}
		}
	case ast.Object:
		for _, key := range c.Keys() {
			if visit(key, c.Get(key)) {
				return true
			}
		}
	}
	return false
}

func (s *scope) every(every *ast.Every, then continuation) goal {
	domain, inner := s.value(every.Domain), s.inner()
	key := func(*evaluation, frame, *ast.Term) bool { return true }
	if every.Key != nil {
		key = inner.pattern(every.Key)
	}
	member := inner.pattern(every.Value)
	holds, next := inner.body(every.Body, found), then()
	return func(ev *evaluation, f frame) bool {
		collection := domain(ev, f)
		if collection == nil || ast.IsScalar(collection.Value) {
			return false
		}
		fails := func(k, v *ast.Term) bool { return key(ev, f, k) && member(ev, f, v) && !holds(ev, f) }
		return !until(collection, fails) && next(ev, f)
	}
}
