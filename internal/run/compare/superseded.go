package compare

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

func overrunsByNamespace(findings []*finding.Finding) map[string][]*finding.Finding {
	overruns := map[string][]*finding.Finding{}
	for _, f := range findings {
		if f.Overrun != nil && f.Resource != nil {
			overruns[f.Overrun.Namespace] = append(overruns[f.Overrun.Namespace], f)
		}
	}
	return overruns
}

// replaced reports whether a new overrun of the same sum took the place of an earlier one: its quota was renamed, its
// key is spelled otherwise, or its pool went between being over budget and overcommitted.
func replaced(was *finding.Finding, overruns map[string][]*finding.Finding) bool {
	return was.Overrun != nil && slices.ContainsFunc(overruns[was.Overrun.Namespace], func(is *finding.Finding) bool {
		return is.Change == finding.New && is.Overrun.Key == was.Overrun.Key &&
			(is.Rule == was.Rule || strings.HasPrefix(is.Rule, "reservation/") && strings.HasPrefix(was.Rule, "reservation/"))
	})
}

// superseded reports whether an earlier finding about a tight quota is gone only because things got worse. Of a
// quota key's troubles only the gravest is reported, and the lesser ones are not fixed by that.
func superseded(was *finding.Finding, overruns map[string][]*finding.Finding) bool {
	const exceeded = "quota/exceeded"
	if was.Resource == nil {
		return false
	}
	gravity := func(f *finding.Finding) int {
		return slices.Index([]string{"quota/exceeded-at-peak", "quota/exceeded-at-ceiling", exceeded}, f.Rule)
	}
	if was.Rule != "quota/rollout-stalls" && gravity(was) < 0 {
		return false
	}
	return slices.ContainsFunc(overruns[was.Resource.Namespace], func(is *finding.Finding) bool {
		if gravity(was) < 0 {
			return is.Rule == exceeded && strings.Contains(was.Message, " "+is.Overrun.Key+" ")
		}
		return gravity(is) > gravity(was) && *is.Resource == *was.Resource && is.Field == was.Field
	})
}
