package fix

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// A proposal is what could be done about a finding.
type proposal struct {
	finding *finding.Finding
	// candidates are tried in turn. With none, whyNot is empty if no fix comes to mind at all.
	candidates []candidate
	whyNot     string
	// otherWay ends whyNot for an overrun.
	otherWay string
}

// A candidate is edits that are not verified yet.
type candidate struct {
	description string
	edits       []finding.Edit
	// lowers says that it takes replicas away.
	lowers bool
}

func (c candidate) key() string { return fmt.Sprint(c.edits) }

func (p *proposal) refuse(why string) {
	if p.whyNot == "" {
		p.whyNot = why + p.otherWay
	}
}

func (x *fixer) propose(f *finding.Finding) *proposal {
	p := &proposal{finding: f}
	if len(f.Remedies) > 0 {
		x.proposeRemedy(p)
		return p
	}
	switch c, err := x.respelling(f); {
	case err != nil:
		p.refuse(err.Error())
	case len(c.edits) > 0:
		p.candidates = []candidate{c}
	}
	return p
}

// proposeRemedy gives a finding that several targets share the edits of them all.
func (x *fixer) proposeRemedy(p *proposal) {
	preferred, other, otherName := lowerOf, raiseOf, Quota
	if x.Prefer == Quota {
		preferred, other, otherName = raiseOf, lowerOf, Workload
	}
	remedies := slices.Clone(p.finding.Remedies)
	for i, remedy := range remedies {
		if remedy.Lower.Together != nil {
			remedies[i].Lower.Plans = slices.Concat(remedy.Lower.Together(isOneValue), remedy.Lower.Plans)
		}
	}
	if instead := other(remedies[0]); len(instead.Plans) > 0 {
		p.otherWay = fmt.Sprintf("; audit fix --prefer %s tries to %s", otherName, instead.Plans[0].Description)
	} else {
		p.otherWay = fmt.Sprintf("; nor can --prefer %s help, since %s", otherName, instead.WhyNot)
	}
	if i := slices.IndexFunc(remedies, func(r finding.Remedy) bool { return len(preferred(r).Plans) == 0 }); i >= 0 {
		p.refuse(preferred(remedies[i]).WhyNot)
		return
	}
	for rank := range preferred(remedies[0]).Plans {
		var descriptions []string
		var settings []finding.Setting
		for _, remedy := range remedies {
			plans := preferred(remedy).Plans
			plan := plans[min(rank, len(plans)-1)]
			settings = append(settings, plan.Settings...)
			if !slices.Contains(descriptions, plan.Description) {
				descriptions = append(descriptions, plan.Description)
			}
		}
		edits, err := x.editsFor(settings)
		if err != nil {
			p.refuse(err.Error())
			return
		}
		p.candidates = append(p.candidates, candidate{description: strings.Join(descriptions, "; "), edits: edits, lowers: x.Prefer != Quota})
	}
}

func lowerOf(r finding.Remedy) finding.Option { return r.Lower }
func raiseOf(r finding.Remedy) finding.Option { return r.Raise }

// editsFor returns one edit for each place that some of the settings are written at.
func (x *fixer) editsFor(settings []finding.Setting) ([]finding.Edit, error) {
	var edits []finding.Edit
	for _, s := range settings {
		edit, err := x.editFor(s)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(edits, func(other finding.Edit) bool { return other.File == edit.File && other.Region == edit.Region })
		switch {
		case i < 0:
			edits = append(edits, edit)
		case edits[i] != edit:
			return nil, errors.New(position(edit) + " sets several fields, which need different values")
		}
	}
	return edits, nil
}

func position(e finding.Edit) string { return fmt.Sprintf("%s:%d", e.File, e.Region.Line) }
