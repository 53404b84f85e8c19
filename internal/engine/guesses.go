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
		r.lowerUnconfirmed(first.findings, d.second().findings, d.guesses)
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
	r.lowerUnconfirmed(first, second.findings, guesses)
}

func (r *run) restsOnSizes(f finding.Finding) bool {
	return f.Level == finding.Error && r.engine.rules[f.Rule].RestsOnSizes
}

// site is where a finding is, and for which workload.
type site struct {
	evaluated, object *manifest.Object
	field             string
}

func (r *run) lowerUnconfirmed(first, second []finding.Finding, guesses []guess) {
	ids, rules := map[string]bool{}, map[site]string{}
	for _, f := range second {
		if r.restsOnSizes(f) {
			ids[f.ID], rules[site{f.Evaluated, f.Object, f.Field}] = true, f.Rule
		}
	}
	cures := curesOf(guesses)
	for i := range first {
		f := &first[i]
		// A container that overrides an injected one is the pod's own in the second result, and so another rule's.
		rule, atSameSite := rules[site{f.Evaluated, f.Object, f.Field}]
		if !r.restsOnSizes(*f) || ids[f.ID] || atSameSite && rule != f.Rule || cures[f.Evaluated] == "" {
			continue
		}
		f.Notes = append(slices.Clip(f.Notes), "only a warning, since it rests on a size that is assumed")
		f.ID, f.Help = hashID(ruleMayBeRefused, f.ID), cures[f.Evaluated]
		f.Rule, f.Level = ruleMayBeRefused, r.engine.rules[ruleMayBeRefused].Level
	}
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
