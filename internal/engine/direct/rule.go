package direct

import (
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

func conflict(about any) failure { return failure{fmt.Errorf("conflicting values for %v", about)} }

// descend follows a reference down the tree of rules, as far as it is constant and has reached no rule. The node is nil
// if the reference leaves the tree.
func (p *Program) descend(ref ast.Ref) (node *ast.TreeNode, rest ast.Ref) {
	node, rest = p.rules.Child(ref[0].Value), ref[1:]
	for node != nil && len(node.Values) == 0 && len(rest) > 0 && ast.IsScalar(rest[0].Value) {
		node, rest = node.Child(rest[0].Value), rest[1:]
	}
	return node, rest
}

// path translates a constant reference into input or data. Base data is looked up now. Any other step is taken once
// per evaluation, however many references begin with it.
func (p *Program) path(ref ast.Ref) value {
	if ref[0].Equal(ast.InputRootDocument) {
		return p.below(&p.input, ref[1:])
	}
	node, rest := p.descend(ref)
	if node == nil {
		t := p.data
		for i := 1; i < len(ref) && t != nil; i++ {
			t = t.Get(ref[i])
		}
		return constant(t)
	}
	if _, err := p.data.Value.Find(ref[1 : len(ref)-len(rest)]); err == nil {
		panic(unsupported(fmt.Sprint(ref, ", which has both rules and data")))
	}
	return p.below(p.document(node), rest)
}

// A field is a document, or what is at a constant path in one.
type field struct {
	value  value
	fields map[ast.Value]*field
}

func (p *Program) below(parent *field, keys ast.Ref) value {
	if len(keys) == 0 {
		return parent.value
	}
	key := keys[0]
	if parent.fields[key.Value] == nil {
		if parent.fields == nil {
			parent.fields = map[ast.Value]*field{}
		}
		parent.fields[key.Value] = p.oncePerEvaluation(func(ev *evaluation) *ast.Term {
			if t := parent.value(ev, nil); t != nil {
				return t.Get(key)
			}
			return nil
		})
	}
	return p.below(parent.fields[key.Value], keys[1:])
}

func (p *Program) oncePerEvaluation(compute func(*evaluation) *ast.Term) *field {
	slot := p.cached
	p.cached++
	return &field{value: func(ev *evaluation, _ frame) *ast.Term {
		if !ev.cache[slot].done {
			ev.cache[slot] = cached{compute(ev), true}
		}
		return ev.cache[slot].value
	}}
}

// document translates the rules at or below a node. Their value is computed once per evaluation.
func (p *Program) document(node *ast.TreeNode) *field {
	if known := p.documents[node]; known != nil {
		return known
	}
	var compute func(*evaluation) *ast.Term
	switch rules := node.Values; {
	case len(rules) == 0:
		compute = p.children(node)
	case len(node.Children) > 0 || len(rules[0].Head.Args) > 0:
		panic(unsupported(rules[0].Ref()))
	case rules[0].Head.RuleKind() == ast.MultiValue:
		compute = p.partial(rules, newSet, setHead)
	case !isConstant(rules[0].Head.Ref()[1:]):
		compute = p.partial(rules, newObject, objectHead)
	default:
		complete := p.single(rules)
		compute = func(ev *evaluation) *ast.Term { return complete(ev, nil) }
	}
	p.documents[node] = p.oncePerEvaluation(compute)
	return p.documents[node]
}

// children is the object of what is defined below a package, or below a name such as p in p["key"] := 1.
func (p *Program) children(node *ast.TreeNode) func(*evaluation) *ast.Term {
	var entries [][]value
	for key, child := range node.Children {
		if !child.Hide && (len(child.Values) == 0 || len(child.Values[0].Head.Args) == 0) {
			entries = append(entries, []value{constant(ast.NewTerm(key)), p.document(child).value})
		}
	}
	return func(ev *evaluation) *ast.Term {
		height := len(ev.gathered)
		for _, entry := range entries {
			gather(ev, nil, entry)
		}
		return newObjectOfDistinctKeys(ev.take(height))
	}
}

// A definition runs one rule, and gathers its head for each solution.
type definition func(ev *evaluation, args []*ast.Term)

func (p *Program) definition(rule *ast.Rule, once bool, head ...*ast.Term) definition {
	s := p.newScope()
	params := make([]matcher, len(rule.Head.Args))
	for i, arg := range rule.Head.Args {
		params[i] = s.pattern(arg)
	}
	search := s.body(rule.Body, func() goal { return s.yield(once, head...) })
	size := *s.size
	return func(ev *evaluation, args []*ast.Term) {
		f, fits := ev.push(size), true
		for i := 0; fits && i < len(params); i++ {
			fits = params[i](ev, f, args[i])
		}
		if fits {
			search(ev, f)
		}
		ev.pop(f)
	}
}

func setHead(rule *ast.Rule) []*ast.Term {
	if !isConstant(rule.Head.Ref()[1:]) {
		panic(unsupported(rule.Ref()))
	}
	return []*ast.Term{rule.Head.Key}
}

func objectHead(rule *ast.Rule) []*ast.Term {
	ref := rule.Head.Ref()
	last := len(ref) - 1
	if last == 0 || !isConstant(ref[1:last]) || rule.Head.Value == nil || rule.Default {
		panic(unsupported(rule.Ref()))
	}
	return []*ast.Term{ref[last], rule.Head.Value}
}

// partial translates the rules that each add to one set or object.
func (p *Program) partial(rules []*ast.Rule, build func([]*ast.Term) *ast.Term, head func(*ast.Rule) []*ast.Term) func(*evaluation) *ast.Term {
	definitions := make([]definition, len(rules))
	for i, rule := range rules {
		definitions[i] = p.definition(rule, false, head(rule)...)
	}
	empty := build(nil)
	return func(ev *evaluation) *ast.Term {
		height := len(ev.gathered)
		for _, run := range definitions {
			run(ev, nil)
		}
		if len(ev.gathered) == height {
			return empty
		}
		return build(ev.take(height))
	}
}

// single translates a complete rule or a function: definitions, each with its else branches, that must all agree.
func (p *Program) single(rules []*ast.Rule) function {
	var chains [][]definition
	var fallback []definition
	for _, rule := range rules {
		var chain []definition
		for branch := rule; branch != nil; branch = branch.Else {
			chain = append(chain, p.definition(branch, ast.IsConstant(branch.Head.Value.Value), branch.Head.Value))
		}
		if rule.Default {
			fallback = chain
		} else {
			chains = append(chains, chain)
		}
	}
	// Where every definition gives the same constant, the first that holds settles it.
	settled := !slices.ContainsFunc(rules, func(rule *ast.Rule) bool {
		return rule.Else != nil || !ast.IsConstant(rule.Head.Value.Value) || !rule.Head.Value.Equal(rules[0].Head.Value)
	})
	name := rules[0].Ref()
	return func(ev *evaluation, args []*ast.Term) *ast.Term {
		var result *ast.Term
		for i := 0; i < len(chains) && (result == nil || !settled); i++ {
			result = agreed(result, firstOf(ev, chains[i], args), name)
		}
		if result == nil {
			return agreed(nil, firstOf(ev, fallback, args), name)
		}
		return result
	}
}

// firstOf returns the solutions of the first branch that has any.
func firstOf(ev *evaluation, chain []definition, args []*ast.Term) []*ast.Term {
	height := len(ev.gathered)
	for i := 0; i < len(chain) && len(ev.gathered) == height; i++ {
		chain[i](ev, args)
	}
	return ev.take(height)
}

func agreed(result *ast.Term, solutions []*ast.Term, name ast.Ref) *ast.Term {
	for _, solution := range solutions {
		if result != nil && !result.Equal(solution) {
			panic(conflict(name))
		}
		result = solution
	}
	return result
}

func isConstant(keys []*ast.Term) bool {
	return !slices.ContainsFunc(keys, func(key *ast.Term) bool { return !key.IsGround() })
}
