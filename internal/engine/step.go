package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/engine/direct"
	"github.com/manifest-audit/audit/internal/parallel"
)

// entryKind is the name of a rule at which the engine enters a module.
type entryKind string

const (
	clusterIndex      entryKind = "cluster_index"
	extraNamespaces   entryKind = "extra_namespaces"
	namespaceIndex    entryKind = "namespace_index"
	namespaceScales   entryKind = "namespace_scales"
	objectFindings    entryKind = "object_findings"
	objectFact        entryKind = "object_fact"
	objectRows        entryKind = "object_rows"
	objectEdits       entryKind = "object_edits"
	objectGuesses     entryKind = "object_guesses"
	namespaceFindings entryKind = "namespace_findings"
	namespaceFact     entryKind = "namespace_fact"
	namespaceRows     entryKind = "namespace_rows"
	namespaceCharges  entryKind = "namespace_charges"
	targetFindings    entryKind = "target_findings"
	targetRows        entryKind = "target_rows"
)

func entryKinds() []entryKind {
	return []entryKind{
		clusterIndex, extraNamespaces, namespaceIndex, namespaceScales, objectFindings, objectFact, objectRows, objectEdits, objectGuesses,
		namespaceFindings, namespaceFact, namespaceRows, namespaceCharges, targetFindings, targetRows,
	}
}

func (k entryKind) perObject() bool { return strings.HasPrefix(string(k), "object_") }

type entry struct {
	module *module
	kind   entryKind
}

// phase is the name under which later phases read the entry's index or facts.
func (e entry) phase() string { return strings.TrimPrefix(e.module.Name, phasePrefix) }

// step is the entries that are evaluated together on one input. One query asks for them all, so that a library rule
// that several of them use is evaluated once.
type step struct {
	plan    *plan
	entries []entry
	fast    *direct.Query
	// readsObject is false for most steps, which read views. Converting each object for them would be a tenth of a run.
	readsObject bool
}

// output is what one entry gave: a value, which is nil if undefined, or an error.
type output struct {
	entry
	value *ast.Term
	err   error
}

// step gathers the entries of these kinds from the modules that accept lets through.
func (p *plan) step(accept func(*module) bool, kinds ...entryKind) *step {
	s := &step{plan: p}
	var roots []*module
	for _, m := range p.modules {
		for _, kind := range m.Entries {
			if slices.Contains(kinds, kind) && (accept == nil || accept(m)) {
				s.entries = append(s.entries, entry{m, kind})
				roots = append(roots, m)
			}
		}
	}
	s.readsObject = slices.ContainsFunc(closure(roots, p.modules), func(m *module) bool { return m.ReadsObject })
	if p.fast != nil {
		s.fast, _ = p.fast.Query(refsOf(s.entries)) // What it cannot translate is left to OPA's evaluator.
	}
	return s
}

func refsOf(entries []entry) []ast.Ref {
	refs := make([]ast.Ref, len(entries))
	for i, e := range entries {
		refs[i] = ast.Ref{ast.DefaultRootDocument}
		for name := range strings.SplitSeq(e.module.Name+"."+string(e.kind), ".") {
			refs[i] = append(refs[i], ast.StringTerm(name))
		}
	}
	return refs
}

// evaluate asks OPA's evaluator for each entry in an array of its own, which is empty if the entry is undefined.
func (s *step) evaluate(ctx context.Context, input *ast.Term) (*ast.Term, error) {
	p, err := s.plan.program()
	if err != nil {
		return nil, err
	}
	terms := make([]string, len(s.entries))
	for i, e := range s.entries {
		terms[i] = "[x | x = data." + e.module.Name + "." + string(e.kind) + "]"
	}
	query, err := p.query(resultVar + " = [" + strings.Join(terms, ", ") + "]")
	if err != nil {
		return nil, err
	}
	return p.evaluate(ctx, query, input)
}

// run evaluates the step, by the fast path if that can.
func (s *step) run(ctx context.Context, input *ast.Term) (outputs []output) {
	if len(s.entries) > 0 {
		parallel.Leaf(func() { outputs = s.runNow(ctx, input) })
	}
	return outputs
}

func (s *step) runNow(ctx context.Context, input *ast.Term) []output {
	if s.fast == nil {
		return s.interpret(ctx, input)
	}
	values, err := s.fast.Eval(ctx, input)
	if err != nil {
		return s.interpret(ctx, input)
	}
	outputs := make([]output, len(s.entries))
	for i, e := range s.entries {
		outputs[i] = output{entry: e, value: values[i]}
	}
	return outputs
}

// interpret uses OPA's evaluator. If that fails, it evaluates each entry alone, so that one fault hides nothing else.
func (s *step) interpret(ctx context.Context, input *ast.Term) []output {
	result, err := s.evaluate(ctx, input)
	outputs := make([]output, len(s.entries))
	for i, e := range s.entries {
		switch {
		case err == nil:
			outputs[i] = output{entry: e, value: result.Value.(*ast.Array).Elem(i).Get(ast.InternedTerm(0))}
		case len(s.entries) == 1:
			outputs[i] = output{entry: e, err: err}
		default:
			outputs[i] = (&step{plan: s.plan, entries: []entry{e}}).interpret(ctx, input)[0]
		}
	}
	return outputs
}
