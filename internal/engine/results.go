package engine

import (
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// results is what some evaluations produced.
type results struct {
	// namespace is the one being evaluated, if any.
	namespace string
	findings  []finding.Finding
	tables    finding.Tables
	facts     []fact
	// gaps are those that Go knows of: unread input, and evaluations that failed.
	gaps    []manifest.Gap
	edits   []edit
	guesses []guess
	charges []finding.Charge
	// always keeps the findings that point into a snapshot, as if each had asked for that.
	always bool
	// redact, if set, takes Secrets out of each finding that a rule gives.
	redact func(*finding.Finding)
}

type fact struct {
	phase string
	value *ast.Term
}

func (res *results) merge(other *results) {
	res.findings = append(res.findings, other.findings...)
	res.tables.Append(other.tables)
	res.facts = append(res.facts, other.facts...)
	res.gaps = append(res.gaps, other.gaps...)
	res.edits = append(res.edits, other.edits...)
	res.guesses = append(res.guesses, other.guesses...)
	res.charges = append(res.charges, other.charges...)
	*other = results{}
}

// takeFacts moves the facts into the "facts" field of the next phase's input.
func (res *results) takeFacts() [2]*ast.Term {
	byPhase := map[string][]*ast.Term{}
	for _, f := range res.facts {
		byPhase[f.phase] = append(byPhase[f.phase], f.value)
	}
	res.facts = nil
	entries := make([][2]*ast.Term, 0, len(byPhase))
	for phase, values := range byPhase {
		entries = append(entries, term.Entry(phase, ast.ArrayTerm(values...)))
	}
	return term.Entry("facts", ast.ObjectTerm(entries...))
}

// collect files the outputs of one evaluation. Subject is the object evaluated, in the object phase.
func (r *run) collect(outputs []output, subject *manifest.Object, into *results) {
	for i, out := range outputs {
		if out.value != nil {
			outputs[i].err = r.file(out, subject, into)
		}
	}
	r.reportFailures(outputs, subject, into)
}

func (r *run) file(out output, subject *manifest.Object, into *results) error {
	switch out.kind {
	case objectFact, namespaceFact:
		into.facts = append(into.facts, fact{out.phase(), out.value})
		return nil
	case objectRows, namespaceRows, targetRows:
		var tables finding.Tables
		err := term.Decode(out.value, &tables, r.env)
		into.tables.Append(tables)
		return err
	case namespaceCharges:
		var charges []finding.Charge
		err := term.Decode(out.value, &charges, r.env)
		into.charges = append(into.charges, charges...)
		return err
	case objectEdits:
		e := edit{object: subject}
		err := term.Decode(out.value, &e.changes, r.env)
		into.edits = append(into.edits, e)
		return err
	case objectGuesses:
		g := guess{workload: subject}
		err := term.Decode(out.value, &g.cures, r.env)
		if len(g.cures) > 0 {
			into.guesses = append(into.guesses, g)
		}
		return err
	default:
		return r.fileFindings(out, subject, into)
	}
}

// reportFailures raises one finding for the entries that failed. They usually share a cause, in the library.
func (r *run) reportFailures(outputs []output, subject *manifest.Object, into *results) {
	i := slices.IndexFunc(outputs, func(out output) bool { return out.err != nil })
	if i < 0 {
		return
	}
	out, what := outputs[i], "the target"
	problem := manifest.Problem{Rule: "engine/evaluation-failed", Object: subject, Subject: into.namespace + " " + string(out.kind)}
	problem.Location = manifest.Location{File: out.module.file, Line: 1}
	if objects := r.env.Inventory.In(into.namespace); into.namespace != "" && len(objects) > 0 {
		what, problem.Location = fmt.Sprintf("namespace %q", into.namespace), objects[0].Origin.Start()
	}
	if subject != nil {
		what, problem.Location = subject.Label(), subject.Origin.Locate(manifest.Spot{Path: manifest.Path{"kind"}})
	}
	problem.Message = fmt.Sprintf("%s could not be evaluated for %s: %v", out.module.file, what, out.err)
	into.findings = append(into.findings, r.fromProblem(problem))
	into.gaps = append(into.gaps, manifest.Gap{
		Namespace: into.namespace, Reason: "evaluation-failed", Message: problem.Message, Location: problem.Location, Reported: true,
	})
}
