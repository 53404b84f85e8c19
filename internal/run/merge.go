package run

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// mergeDuplicates finishes a report: a finding that several targets have becomes one that names them, and all is put in order.
func mergeDuplicates(r *finding.Report) *finding.Report {
	itself := func(f *finding.Finding) *finding.Finding { return f }
	noteWaivers(r)
	r.Findings = fold(r.Findings, itself)
	r.Waived = fold(r.Waived, func(w *finding.Waived) *finding.Finding { return &w.Finding })
	if r.Comparison != nil {
		r.Fixed = fold(r.Fixed, itself)
		r.Unchecked = fold(r.Unchecked, func(u *finding.Unchecked) *finding.Finding { return &u.Finding })
	}
	r.Recount()
	return r
}

// likeness is what findings of different targets must have in common to be one. The message holds the figures.
type likeness struct {
	rule, message, file, field, subject string
	level                               finding.Level
	line, column                        int
	resource                            finding.Resource
}

// fold joins the items, which are in the order of their targets, and sorts them.
func fold[T any](items []T, findingOf func(*T) *finding.Finding) []T {
	kept := items[:0]
	first := map[likeness]int{}
	for i := range items {
		f := findingOf(&items[i])
		key := likeness{
			rule: f.Rule, message: f.Message, field: f.Field, subject: f.Subject, level: f.Level,
			file: f.Location.File, line: f.Location.Line, column: f.Location.Column,
		}
		if f.Resource != nil {
			key.resource = *f.Resource
		}
		if k, seen := first[key]; !seen {
			first[key] = len(kept)
		} else if join(findingOf(&kept[k]), f) {
			continue
		}
		kept = append(kept, items[i])
	}
	slices.SortStableFunc(kept, func(a, b T) int { return finding.Compare(*findingOf(&a), *findingOf(&b)) })
	return kept
}

// join adds f's target to into, unless it is there already: two findings of one target stay two.
func join(into, f *finding.Finding) bool {
	if into.Target == f.Target || slices.Contains(into.Targets, f.Target) {
		return false
	}
	if into.Targets == nil {
		into.Targets = []string{into.Target}
	}
	into.Targets = append(into.Targets, f.Target)
	// What is new to any one cluster must fail the run.
	if into.Change == finding.Unchanged || f.Change == finding.New {
		into.Change = f.Change
	}
	into.Remedies = slices.Concat(into.Remedies, f.Remedies)
	if into.Edited == nil {
		into.Edited = f.Edited
	}
	return true
}
