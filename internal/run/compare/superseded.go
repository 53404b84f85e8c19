package compare

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// overrunsByNamespace lists that of a cluster quota under "" and under each of its namespaces, and none of the nodes.
func (p *pair) overrunsByNamespace(findings []*finding.Finding) map[string][]*finding.Finding {
	overruns := map[string][]*finding.Finding{}
	for _, f := range findings {
		if f.Overrun != nil && f.Resource != nil && !f.IsOfPlacement() {
			for _, name := range p.after.summedFor(f) {
				overruns[name] = append(overruns[name], f)
			}
			if f.Resource.IsClusterQuota() {
				overruns[""] = append(overruns[""], f)
			}
		}
	}
	return overruns
}

// replaced reports whether a new overrun of the same sum took the place of an earlier one: its quota was renamed, its
// key is spelled otherwise, it came to rest on assumed sizes or ceased to, or its pool went between being over budget and
// overcommitted.
func (p *pair) replaced(was *finding.Finding, overruns map[string][]*finding.Finding) bool {
	if was.Overrun == nil || was.IsOfPlacement() {
		return false
	}
	replaces := func(is *finding.Finding) bool {
		return is.Change == finding.New && is.Overrun.Key == was.Overrun.Key &&
			(p.rules[is.Rule].Figure == p.rules[was.Rule].Figure || p.rules[is.Rule].Figure.OfPool() && p.rules[was.Rule].Figure.OfPool())
	}
	return slices.ContainsFunc(p.before.summedFor(was), func(name string) bool { return slices.ContainsFunc(overruns[name], replaces) })
}

// superseded reports whether an earlier finding about a tight quota is gone only because things got worse. Of a
// quota key's troubles only the gravest is reported, and the lesser ones are not fixed by that.
func (p *pair) superseded(was *finding.Finding, overruns map[string][]*finding.Finding) bool {
	if was.Resource == nil {
		return false
	}
	gravity := func(f *finding.Finding) int {
		return slices.Index([]finding.Figure{finding.FigurePeak, finding.FigureCeiling, finding.FigureTotal}, p.rules[f.Rule].Figure)
	}
	return slices.ContainsFunc(overruns[was.Resource.Namespace], func(is *finding.Finding) bool {
		if p.rules[was.Rule].Figure == finding.FigureRollout {
			// A baseline may not say which key it was.
			return p.rules[is.Rule].Figure == finding.FigureTotal && (was.Key == "" || was.Key == is.Overrun.Key)
		}
		return gravity(was) >= 0 && gravity(is) > gravity(was) && *is.Resource == *was.Resource && is.Field == was.Field
	})
}
