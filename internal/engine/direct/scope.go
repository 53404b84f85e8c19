package direct

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// scope translates one rule. It knows which variables are bound at the point that it has reached.
type scope struct {
	program *Program
	bound   map[ast.Var]int
	// size counts the slots of the rule's frame, which its closures share.
	size *int
}

func (p *Program) newScope() *scope {
	return &scope{program: p, bound: map[ast.Var]int{}, size: new(0)}
}

// inner is the scope of a comprehension or a negation, whose bindings do not outlive it.
func (s *scope) inner() *scope { return &scope{s.program, maps.Clone(s.bound), s.size} }

func (s *scope) bind(v ast.Var) int {
	s.bound[v] = *s.size
	*s.size++
	return s.bound[v]
}

// known reports whether t has one value at most, given the variables that are bound.
func (s *scope) known(t *ast.Term) bool {
	switch v := t.Value.(type) {
	case ast.Var:
		_, bound := s.bound[v]
		return bound || t.Equal(ast.InputRootDocument) || t.Equal(ast.DefaultRootDocument)
	case ast.Ref:
		return !slices.ContainsFunc(v, s.unknown)
	case *ast.Array:
		return !v.Until(s.unknown)
	case ast.Set:
		return !v.Until(s.unknown)
	case ast.Object:
		return !v.Until(func(key, item *ast.Term) bool { return s.unknown(key) || s.unknown(item) })
	default:
		return true
	}
}

func (s *scope) unknown(t *ast.Term) bool { return !s.known(t) }

// value translates a term that is known.
func (s *scope) value(t *ast.Term) value {
	if ast.IsConstant(t.Value) {
		return constant(t)
	}
	switch v := t.Value.(type) {
	case ast.Var:
		if slot, ok := s.bound[v]; ok {
			return func(_ *evaluation, f frame) *ast.Term { return f[slot] }
		}
		if t.Equal(ast.InputRootDocument) {
			return func(ev *evaluation, _ frame) *ast.Term { return ev.input }
		}
	case ast.Ref:
		return s.lookup(v)
	case *ast.Array:
		return s.composite(elements(v), newArray)
	case ast.Set:
		return s.composite(v.Slice(), newSet)
	case ast.Object:
		return s.object(v)
	case *ast.ArrayComprehension:
		return s.comprehension(v.Body, newArray, v.Term)
	case *ast.SetComprehension:
		return s.comprehension(v.Body, newSet, v.Term)
	case *ast.ObjectComprehension:
		return s.comprehension(v.Body, newObject, v.Key, v.Value)
	}
	panic(unsupported(t))
}

func (s *scope) values(terms []*ast.Term) []value {
	values := make([]value, len(terms))
	for i, t := range terms {
		values[i] = s.value(t)
	}
	return values
}

func constant(t *ast.Term) value { return func(*evaluation, frame) *ast.Term { return t } }

func elements(array *ast.Array) []*ast.Term {
	terms := make([]*ast.Term, 0, array.Len())
	array.Foreach(func(t *ast.Term) { terms = append(terms, t) })
	return terms
}

// lookup translates a reference that is known.
func (s *scope) lookup(ref ast.Ref) value {
	var root value
	rest := ref[1:]
	if ref[0].Equal(ast.DefaultRootDocument) || ref[0].Equal(ast.InputRootDocument) {
		fixed := 1
		for fixed < len(ref) && ast.IsScalar(ref[fixed].Value) {
			fixed++
		}
		root, rest = s.program.path(ref[:fixed]), ref[fixed:]
	} else {
		root = s.value(ref[0])
	}
	if len(rest) == 0 {
		return root
	}
	keys := s.values(rest)
	return func(ev *evaluation, f frame) *ast.Term {
		t := root(ev, f)
		for i := 0; i < len(keys) && t != nil; i++ {
			key := keys[i](ev, f)
			if key == nil {
				return nil
			}
			t = t.Get(key)
		}
		return t
	}
}

// gather puts the values on the evaluation's stack, or none of them if one is undefined.
func gather(ev *evaluation, f frame, values []value) bool {
	height := len(ev.gathered)
	for _, v := range values {
		t := v(ev, f)
		if t == nil {
			ev.take(height)
			return false
		}
		ev.gathered = append(ev.gathered, t)
	}
	return true
}

func (s *scope) composite(terms []*ast.Term, build func([]*ast.Term) *ast.Term) value {
	values := s.values(terms)
	return func(ev *evaluation, f frame) *ast.Term {
		if height := len(ev.gathered); gather(ev, f, values) {
			return build(ev.take(height))
		}
		return nil
	}
}

func (s *scope) object(o ast.Object) value {
	var terms []*ast.Term
	build := newObjectOfDistinctKeys
	o.Foreach(func(key, item *ast.Term) {
		if terms = append(terms, key, item); !key.IsGround() && o.Len() > 1 {
			build = newObject
		}
	})
	return s.composite(terms, build)
}

func (s *scope) comprehension(body ast.Body, build func([]*ast.Term) *ast.Term, head ...*ast.Term) value {
	inner := s.inner()
	search := inner.body(body, func() goal { return inner.yield(false, head...) })
	empty := build(nil)
	return func(ev *evaluation, f frame) *ast.Term {
		height := len(ev.gathered)
		if search(ev, f); len(ev.gathered) == height {
			return empty
		}
		return build(ev.take(height))
	}
}

// yield is the end of a body: it gathers the head's terms, and stops the search if one solution is enough.
func (s *scope) yield(once bool, head ...*ast.Term) goal {
	values := s.values(head)
	return func(ev *evaluation, f frame) bool { return gather(ev, f, values) && once }
}

func newArray(items []*ast.Term) *ast.Term { return ast.ArrayTerm(slices.Clone(items)...) }

func newSet(items []*ast.Term) *ast.Term { return ast.SetTerm(items...) }

// newObject takes keys and values in turn.
func newObject(items []*ast.Term) *ast.Term {
	o := ast.NewObjectWithCapacity(len(items) / 2)
	for i := 0; i < len(items); i += 2 {
		if earlier := o.Get(items[i]); earlier == nil {
			o.Insert(items[i], items[i+1])
		} else if !earlier.Equal(items[i+1]) {
			panic(conflict(items[i]))
		}
	}
	return ast.NewTerm(o)
}

func newObjectOfDistinctKeys(items []*ast.Term) *ast.Term {
	var buffer [12][2]*ast.Term
	pairs := buffer[:0]
	for i := 0; i < len(items); i += 2 {
		pairs = append(pairs, ast.Item(items[i], items[i+1]))
	}
	return ast.ObjectTerm(pairs...)
}
