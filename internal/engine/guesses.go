package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
)

// A container whose size is only assumed is counted, but never causes an error. So where there are both, the phases run
// again without such containers, and an error stands only if that second result has it too.

const ruleMayBeRefused = "quota/may-be-refused"

// guess says that a workload has containers of an assumed size.
type guess struct {
	workload *manifest.Object
	// cures are sentences that say what to add to the inputs.
	cures []string
}

// doubt is what one namespace contributes to the second result.
type doubt struct {
	guesses []guess
	// second evaluates the namespace without assumed containers, once.
	second func() results
}

// settleNamespace lowers those errors of a namespace that rest on guesses.
func (r *run) settleNamespace(ctx context.Context, first *results) doubt {
	name, facts := first.namespace, first.facts
	d := doubt{guesses: first.guesses, second: func() results { return results{facts: facts} }}
	if len(d.guesses) == 0 {
		return d
	}
	d.second = sync.OnceValue(func() results { return r.namespace(ctx, name, true) })
	if slices.ContainsFunc(first.findings, r.restsOnSizes) {
		first.findings = append(first.findings, r.settle(first.findings, d.second().findings, d.guesses)...)
	}
	return d
}

// settleTarget does the same for the findings of the target phase.
func (r *run) settleTarget(ctx context.Context, first []finding.Finding, doubts []doubt) {
	var guesses []guess
	for _, d := range doubts {
		guesses = append(guesses, d.guesses...)
	}
	if len(guesses) == 0 || !slices.ContainsFunc(first, r.restsOnSizes) {
		return
	}
	parallel.For(r.engine.workers, len(doubts), func(i int) { doubts[i].second() })
	second := results{gaps: slices.Clone(r.results.gaps)}
	for _, d := range doubts {
		second.facts = append(second.facts, d.second().facts...)
	}
	r.evaluateWithGaps(ctx, r.steps.target, nil, &second, [][2]*ast.Term{term.Entry("cluster", r.cluster)}, second.takeFacts())
	hidden := r.settle(first, second.findings, guesses)
	r.results.findings = append(r.results.findings, hidden...)
}

// restsOnSizes reports whether a finding needs the second result: it is an error, or the user's levels make it one.
func (r *run) restsOnSizes(f finding.Finding) bool {
	return r.engine.rules[f.Rule].RestsOnSizes && (f.Level == finding.Error || r.target.Level != nil && r.target.Level(f.Rule) == finding.Error)
}

// site is where a finding is, and for which workload.
type site struct {
	evaluated, object *manifest.Object
	field             string
}

func siteOf(f finding.Finding) site { return site{f.Evaluated, f.Object, f.Field} }

// settle lowers the errors of first that second does not have, and returns those of second that they were hiding.
func (r *run) settle(first, second []finding.Finding, guesses []guess) (hidden []finding.Finding) {
	inFirst, inSecond, onlySecond := map[string]bool{}, map[string]bool{}, map[site]finding.Finding{}
	for _, f := range first {
		inFirst[f.ID] = true
	}
	for _, f := range second {
		inSecond[f.ID] = true
		if r.restsOnSizes(f) && f.Level == finding.Error && !inFirst[f.ID] {
			onlySecond[siteOf(f)] = f
		}
	}
	cures := curesOf(guesses)
	for i, f := range first {
		other, hasOther := onlySecond[siteOf(f)]
		switch {
		case !r.restsOnSizes(f) || inSecond[f.ID] || cures[f.Evaluated] == "":
		// A container that overrides an injected one is the pod's own in the second result, and so another rule's.
		case hasOther && other.Rule != f.Rule && f.Overrun == nil:
		default:
			first[i] = r.lowered(f, cures[f.Evaluated])
			// Of the pods that are over a quota by themselves only the largest is reported, and that may be another now.
			if hasOther && other.Overrun != nil && other.Subject != "" && f.Subject != "" {
				hidden = append(hidden, other)
			}
		}
	}
	return hidden
}

func (r *run) lowered(f finding.Finding, cure string) finding.Finding {
	f.Notes = append(slices.Clip(f.Notes), "only a warning, since it rests on a size that is assumed")
	f.Help = cure
	if f.Level != finding.Error {
		f.NeverAnError = true
		return f
	}
	f.ID, f.Rule, f.Level = hashID(ruleMayBeRefused, f.ID), ruleMayBeRefused, r.engine.rules[ruleMayBeRefused].Level
	return f
}

// curesOf returns the cures of each workload as one text, and under nil those of all.
func curesOf(guesses []guess) map[*manifest.Object]string {
	texts := map[*manifest.Object]string{}
	var all []string
	for _, g := range guesses {
		texts[g.workload] = strings.Join(g.cures, " ")
		all = append(all, g.cures...)
	}
	slices.Sort(all)
	texts[nil] = strings.Join(slices.Compact(all), " ")
	return texts
}
