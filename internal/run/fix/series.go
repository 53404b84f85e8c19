package fix

import (
	"cmp"
	"context"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// manyFindings is the number of open findings above which fixes are tried in batches. An audit for each would take too long.
const manyFindings = 20

// A series accepts one fix after another.
type series struct {
	*fixer
	steps []Step
	// refusals are those of the current pass, and passed has the ids of the findings that it is done with.
	refusals []Refusal
	passed   map[string]bool
	// made holds the edits that were accepted. None is made twice, so a series always ends.
	made map[string]bool
}

// pass tries each finding once.
func (s *series) pass(ctx context.Context) error {
	s.refusals = nil
	s.passed = map[string]bool{}
	size := 1
	for {
		batch, open := s.nextBatch(size)
		if len(batch) == 0 {
			return nil
		}
		isAccepted, err := s.try(ctx, batch)
		switch {
		case err != nil:
			return err
		case isAccepted && (open > manyFindings || size > 1):
			size = min(size*4, open)
		default:
			size = max(len(batch)/4, 1)
		}
	}
}

// open returns the findings that are still to be tried. Misspellings come first, since they can be why a sum is over.
func (s *series) open() []*finding.Finding {
	var words, sums []*finding.Finding
	for i := range s.report.Findings {
		switch f := &s.report.Findings[i]; {
		case s.passed[f.ID] || f.Change == finding.Unchanged:
		case len(f.Remedies) == 0 && (f.Level != finding.Note || f.Fails(s.FailOn)):
			words = append(words, f)
		case len(f.Remedies) > 0 && (f.Fails(s.FailOn) || s.isOfTotal(f)):
			sums = append(sums, f)
		}
	}
	return slices.Concat(words, sums)
}

// isOfTotal reports whether an overrun is of what runs as declared. To be over at full scale may well be meant.
func (s *series) isOfTotal(f *finding.Finding) bool {
	i := slices.IndexFunc(s.report.Rules, func(rule finding.Rule) bool { return rule.ID == f.Rule })
	return s.report.Rules[i].Figure != finding.FigureCeiling && s.report.Rules[i].Figure != finding.FigurePeak
}

// nextBatch returns proposals of one sort that share no line, and the number of findings that are open.
func (s *series) nextBatch(size int) ([]*proposal, int) {
	var batch []*proposal
	taken := map[finding.Edit]bool{}
	isTaken := func(e finding.Edit) bool { return taken[lineOf(e)] }
	open := s.open()
	for _, f := range open {
		if len(batch) == size || len(batch) > 0 && len(f.Remedies) > 0 && len(batch[0].finding.Remedies) == 0 {
			break
		}
		p := s.propose(f)
		p.candidates = slices.DeleteFunc(p.candidates, func(c candidate) bool { return s.made[c.key()] })
		if len(p.candidates) == 0 {
			s.refuse(p)
			continue
		}
		if edits := p.candidates[0].edits; !slices.ContainsFunc(edits, isTaken) {
			batch = append(batch, p)
			for _, e := range edits {
				taken[lineOf(e)] = true
			}
		}
	}
	return batch, len(open)
}

func lineOf(e finding.Edit) finding.Edit {
	return finding.Edit{File: e.File, Region: finding.Region{Line: e.Region.Line}}
}

func (s *series) refuse(p *proposal) {
	s.passed[p.finding.ID] = true
	if p.whyNot != "" {
		s.refusals = append(s.refusals, Refusal{*p.finding, p.whyNot})
	}
}

// try accepts a batch if it can. Only a batch of one is refused: in a larger one, nothing tells which fix is at fault.
func (s *series) try(ctx context.Context, batch []*proposal) (bool, error) {
	if len(batch) == 1 {
		verified, t, err := s.verify(ctx, batch[0], trials{})
		if verified == nil {
			s.refuse(batch[0])
			return false, err
		}
		s.add(batch[0].finding, *verified)
		s.adopt(t)
		return true, nil
	}
	var together candidate
	for _, p := range batch {
		together.edits = append(together.edits, p.candidates[0].edits...)
		together.lowers = together.lowers || p.candidates[0].lowers
	}
	t, err := s.run(ctx, together)
	if err != nil {
		return false, err
	}
	shares, isDivided := t.divide(batch)
	if !isDivided || slices.ContainsFunc(batch, func(p *proposal) bool { return shares[p].faultFor(p.finding) != "" }) {
		return false, nil
	}
	for _, p := range batch {
		s.add(p.finding, shares[p].described(p.candidates[0]))
	}
	s.adopt(t)
	return true, nil
}

// divide returns a trial for each proposal of a batch, with the warnings of its namespace. It fails if a warning could be
// of several, or is of none.
func (t *trial) divide(batch []*proposal) (map[*proposal]*trial, bool) {
	shares := map[*proposal]*trial{}
	inNamespace := map[string][]*proposal{}
	for _, p := range batch {
		shares[p] = &trial{report: t.report, harm: t.harm}
		inNamespace[namespaceOf(p.finding)] = append(inNamespace[namespaceOf(p.finding)], p)
	}
	for _, w := range t.warnings {
		causes := inNamespace[namespaceOf(&w)]
		if len(causes) != 1 {
			return nil, false
		}
		shares[causes[0]].warnings = append(shares[causes[0]].warnings, w)
	}
	return shares, true
}

func namespaceOf(f *finding.Finding) string { return cmp.Or(f.Resource, &finding.Resource{}).Namespace }

// add makes a candidate's edits the next step.
func (s *series) add(f *finding.Finding, c candidate) {
	patch, isBare := s.patch(c.edits)
	s.steps = append(s.steps, Step{Finding: *f, Fix: s.fixOf(c), Patch: patch, IsBare: isBare})
	s.made[c.key()] = true
	for name, text := range s.textsWith(c.edits) {
		s.edited[name] = text
		s.files[name] = newFile(name, text)
	}
}

// adopt makes a trial's audits the current ones.
func (s *series) adopt(t *trial) {
	s.report = t.report
	s.reportOfAll = t.reportOfAll
	s.units = nil
	s.noteOverfull(t.report)
}
