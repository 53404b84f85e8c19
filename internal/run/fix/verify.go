package fix

import (
	"context"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker"
)

// A trial is the audit of the repository with a candidate's edits in it.
type trial struct {
	// reportOfAll is nil unless a target outside the run could read an edited file.
	report, reportOfAll *finding.Report
	// harm is the first way in which something is worse, or empty.
	harm string
	// errors and warnings are the findings that are new, each for one target. The warnings fail nothing.
	errors, warnings []finding.Finding
}

// trials holds those that were made of the same files, by the keys of their candidates.
type trials map[string]*trial

// verify returns the first of a proposal's candidates that is a fix, or else nil, and then the proposal says why not.
func (x *fixer) verify(ctx context.Context, p *proposal, trials trials) (*candidate, *trial, error) {
	for _, c := range p.candidates {
		t, err := x.runOnce(ctx, c, trials)
		if err == nil && len(p.finding.Remedies) == 0 {
			c, t, err = x.withHiddenSlips(ctx, p.finding, c, t, trials)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("verify a fix: %w", err)
		}
		if why := t.faultFor(p.finding); why != "" {
			p.refuse(fmt.Sprintf("to %s, at %s, %s", c.description, position(c.edits[0]), why))
			continue
		}
		c = t.described(c)
		return &c, t, nil
	}
	return nil, nil, nil
}

// described returns a candidate whose description names the first warning that it brings.
func (t *trial) described(c candidate) candidate {
	if len(t.warnings) > 0 {
		c.description += fmt.Sprintf("; that leaves a warning, %s: %s", t.warnings[0].Rule, t.warnings[0].Message)
	}
	return c
}

func (x *fixer) runOnce(ctx context.Context, c candidate, trials trials) (*trial, error) {
	if t := trials[c.key()]; t != nil {
		return t, nil
	}
	t, err := x.run(ctx, c)
	trials[c.key()] = t
	return t, err
}

// faultFor says why a trial's edits are no fix of a finding, or returns "".
func (t *trial) faultFor(f *finding.Finding) string {
	if t.harm != "" {
		return t.harm
	}
	if t.remainderOf(f) != nil {
		return "is not enough"
	}
	for _, w := range t.warnings {
		switch {
		case len(f.Remedies) > 0 && w.Target != f.Target && !slices.Contains(f.Targets, w.Target):
			return wouldBring(t.report, &w)
		case len(f.Remedies) == 0 && slices.Contains([]string{"input/duplicate-key", "input/unknown-field"}, w.Rule):
			// The key is there already, or the fields of that kind or version are others.
			return wouldBring(t.report, &w)
		}
	}
	return ""
}

// remainderOf returns a finding as it is still there, or nil. Its id changes with the word that it is about, but its place does not.
func (t *trial) remainderOf(f *finding.Finding) *finding.Finding {
	i := slices.IndexFunc(t.report.Findings, func(other finding.Finding) bool {
		isAlike := other.Rule == f.Rule && startOf(&other) == startOf(f) && keyOf(&other) == keyOf(f)
		return other.ID == f.ID || isAlike && (other.Target == f.Target || slices.Contains(f.Targets, other.Target))
	})
	if i < 0 {
		return nil
	}
	return &t.report.Findings[i]
}

func startOf(f *finding.Finding) manifest.Position {
	return manifest.Position{File: f.Location.File, Line: f.Location.Line, Column: f.Location.Column}
}

func keyOf(f *finding.Finding) string {
	if f.Overrun == nil {
		return ""
	}
	return f.Overrun.Namespace + " " + f.Overrun.Key
}

// run audits the repository with a candidate's edits, and holds the result against the current one.
func (x *fixer) run(ctx context.Context, c candidate) (*trial, error) {
	texts := x.allTextsWith(c.edits)
	report, err := x.repo.Audit(ctx, texts)
	if err != nil {
		return nil, err
	}
	t := x.judge(x.report, report, c)
	if t.harm != "" || !slices.ContainsFunc(c.edits, func(e finding.Edit) bool { return x.repo.MayBeShared(e.File) }) {
		return t, nil
	}
	if x.reportOfAll == nil {
		if x.reportOfAll, err = x.repo.AuditAll(ctx, x.edited); err != nil {
			return nil, err
		}
		x.noteOverfull(x.reportOfAll)
	}
	if t.reportOfAll, err = x.repo.AuditAll(ctx, texts); err != nil {
		return nil, err
	}
	ofAll := x.judge(x.reportOfAll, t.reportOfAll, c)
	t.harm = ofAll.harm
	// The run's own warnings are among these too, under other names for their targets.
	if t.harm == "" && len(ofAll.warnings) > len(t.warnings) {
		t.harm = wouldBring(t.reportOfAll, &ofAll.warnings[len(ofAll.warnings)-1])
	}
	return t, nil
}

// A site is where findings are. No edit adds or removes a line.
type site struct {
	rule, file, key string
	line            int
	level           finding.Level
	target          string
}

// sitesOf returns the findings at each site, once for each of their targets.
func sitesOf(r *finding.Report) map[site][]finding.Finding {
	sites := map[site][]finding.Finding{}
	for _, f := range r.Findings {
		for _, f.Target = range f.AllTargets() {
			s := siteOf(&f)
			sites[s] = append(sites[s], f)
		}
	}
	return sites
}

func siteOf(f *finding.Finding) site {
	return site{f.Rule, f.Location.File, keyOf(f), f.Location.Line, f.Level, f.Target}
}

// judge holds the audit after a candidate's edits against that before.
func (x *fixer) judge(before, after *finding.Report, c candidate) *trial {
	t := &trial{report: after}
	known := sitesOf(before)
	for _, f := range after.Findings {
		for _, f.Target = range f.AllTargets() {
			// A slip can hide a finding that the base had.
			switch isNew := !takeEarlier(known, before, after, &f) && f.Change != finding.Unchanged; {
			case isNew && (f.Level == finding.Error || f.Level.Reaches(x.FailOn)):
				t.errors = append(t.errors, f)
			case isNew && f.Level == finding.Warning && f.Rule != walker.RuleSeveralClusters: // That is of the run, and harms no target.
				t.warnings = append(t.warnings, f)
			}
		}
	}
	if len(t.errors) > 0 {
		t.harm = wouldBring(after, &t.errors[0])
	} else if c.lowers {
		t.harm = x.needlessLoss(before, after)
	}
	return t
}

func wouldBring(r *finding.Report, f *finding.Finding) string {
	return fmt.Sprintf("would bring %s%s: %s", f.Rule, inTarget(r, f.Target), f.Message)
}

// takeEarlier removes from known the earlier self of a finding, and reports whether it has one that was no smaller. A path
// that is put right moves findings out of the files that nothing deployed.
func takeEarlier(known map[site][]finding.Finding, before, after *finding.Report, f *finding.Finding) bool {
	s := siteOf(f)
	for _, s.target = range slices.Concat([]string{f.Target}, before.Targets) {
		isItsOwn := s.target == f.Target || before.IsUndeployed(s.target) || !slices.Contains(after.Targets, s.target)
		if len(known[s]) == 0 || !isItsOwn {
			continue
		}
		earlier := known[s][0]
		known[s] = known[s][1:]
		return f.Overrun == nil || !isBelow(earlier.Overrun.Excess, f.Overrun.Excess)
	}
	return false
}

func isBelow(a, b string) bool {
	first, _ := quantity.ParseAmount(a) // An absent amount is zero.
	second, _ := quantity.ParseAmount(b)
	return first.Cmp(second) < 0
}

func inTarget(r *finding.Report, target string) string {
	if len(r.Targets) < 2 {
		return ""
	}
	return " in target " + target
}

// A place is a namespace of a target.
type place struct{ target, namespace string }

func (x *fixer) noteOverfull(r *finding.Report) {
	for _, f := range r.Findings {
		for _, remedy := range f.Remedies {
			if f.Level != finding.Note {
				x.overfull[place{remedy.Target, remedy.Namespace}] = true
			}
		}
	}
}

// needlessLoss names a workload that loses replicas although its namespace fits: it shares the value that was lowered.
func (x *fixer) needlessLoss(before, after *finding.Report) string {
	now := map[place]*finding.Reservation{}
	for i, row := range after.Reservations {
		now[place{row.Target, row.Namespace}] = &after.Reservations[i]
	}
	for _, row := range before.Reservations {
		at := place{row.Target, row.Namespace}
		if x.overfull[at] || before.IsUndeployed(row.Target) || now[at] == nil || !hasFallen(row.Ceiling, now[at].Ceiling) && !hasFallen(row.Total, now[at].Total) {
			continue
		}
		return fmt.Sprintf("would also take replicas from namespace %s%s, which fits as it is; give each its own value",
			row.Namespace, inTarget(before, row.Target))
	}
	return ""
}

func hasFallen(before, after finding.Amounts) bool {
	for key, amount := range before {
		if amount != after[key] && isBelow(after[key], amount) {
			return true
		}
	}
	return false
}
