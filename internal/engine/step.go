package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins/term"
)

// entryKind is the name of a rule at which the engine enters a module.
type entryKind string

const (
	clusterIndex      entryKind = "cluster_index"
	extraNamespaces   entryKind = "extra_namespaces"
	namespaceIndex    entryKind = "namespace_index"
	objectFindings    entryKind = "object_findings"
	objectFact        entryKind = "object_fact"
	objectRows        entryKind = "object_rows"
	objectEdits       entryKind = "object_edits"
	namespaceFindings entryKind = "namespace_findings"
	namespaceFact     entryKind = "namespace_fact"
	namespaceRows     entryKind = "namespace_rows"
	targetFindings    entryKind = "target_findings"
	targetRows        entryKind = "target_rows"
)

func entryKinds() []entryKind {
	return []entryKind{
		clusterIndex, extraNamespaces, namespaceIndex, objectFindings, objectFact, objectRows, objectEdits,
		namespaceFindings, namespaceFact, namespaceRows, targetFindings, targetRows,
	}
}

func (k entryKind) perObject() bool { return strings.HasPrefix(string(k), "object_") }

func (k entryKind) isFindings() bool { return strings.HasSuffix(string(k), "_findings") }

type entry struct {
	module *module
	kind   entryKind
}

// phase is the name under which later phases read the entry's index or facts.
func (e entry) phase() string { return strings.TrimPrefix(e.module.name, phasePrefix) }

// step is the entries that are evaluated together on one input. One query asks for them all, so that a library rule
// that several of them use is evaluated once.
type step struct {
	program *program
	entries []entry
	query   ast.Body
}

// output is what one entry gave: a value, which is nil if undefined, or an error.
type output struct {
	entry
	value *ast.Term
	err   error
}

// step gathers the entries of these kinds from the modules that accept lets through.
func (p *program) step(accept func(*module) bool, kinds ...entryKind) (*step, error) {
	var entries []entry
	for _, m := range p.modules {
		for _, kind := range m.entries {
			if slices.Contains(kinds, kind) && (accept == nil || accept(m)) {
				entries = append(entries, entry{m, kind})
			}
		}
	}
	return p.stepOf(entries)
}

func (p *program) stepOf(entries []entry) (*step, error) {
	terms := make([]string, len(entries))
	for i, e := range entries {
		terms[i] = "data." + e.module.name + "." + string(e.kind)
		if !e.kind.isFindings() {
			terms[i] = "[x | x = " + terms[i] + "]" // It may be undefined.
		}
	}
	query, err := p.query(resultVar + " = [" + strings.Join(terms, ", ") + "]")
	return &step{p, entries, query}, err
}

// run evaluates the step. If that fails, it evaluates each entry alone, so that one fault hides nothing else.
func (s *step) run(ctx context.Context, input *ast.Term) []output {
	if len(s.entries) == 0 {
		return nil
	}
	outputs := make([]output, len(s.entries))
	result, err := s.program.evaluate(ctx, s.query, input)
	for i, e := range s.entries {
		outputs[i].entry = e
		switch {
		case err == nil:
			outputs[i].value = result.Value.(*ast.Array).Elem(i)
			if !e.kind.isFindings() {
				outputs[i].value = first(outputs[i].value)
			}
		case len(s.entries) == 1:
			outputs[i].err = err
		default:
			alone, err := s.program.stepOf([]entry{e})
			if outputs[i].err = err; err == nil {
				outputs[i] = alone.run(ctx, input)[0]
			}
		}
	}
	return outputs
}

func first(array *ast.Term) *ast.Term {
	if items, _ := term.Items(array); len(items) > 0 {
		return items[0]
	}
	return nil
}
