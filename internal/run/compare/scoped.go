package compare

import (
	"cmp"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// scopedQuotas lists what a namespace's totals do not show of its quotas with scopes: a limit that moved, and pods that
// came into a scope or left it.
func (p *pair) scopedQuotas(was, is *finding.Reservation, moves func() []move) {
	for _, later := range is.Quotas {
		i := slices.IndexFunc(was.Quotas, func(q finding.Quota) bool { return q.Name == later.Name })
		if len(later.Scopes) == 0 || i < 0 || p.lostSight(is.Namespace) {
			continue
		}
		earlier := was.Quotas[i]
		for _, use := range later.Usage {
			j := slices.IndexFunc(earlier.Usage, func(u finding.Usage) bool { return u.Key == use.Key })
			if j < 0 {
				continue
			}
			change := finding.SumChange{
				Target: p.target, Namespace: is.Namespace, Quota: later.Name, Key: use.Key,
				Before: earlier.Usage[j].Total, After: use.Total, LimitBefore: earlier.Usage[j].Hard, Limit: use.Hard,
				IncompleteBefore: !was.Complete, Incomplete: !is.Complete,
				Causes: crossings(moves(), earlier, later, is.Namespace, use.Key),
			}
			isUnshown := len(change.Causes) > 0 || order(was.Total[use.Key], is.Total[use.Key]) == 0
			if limitMoved(change) || isUnshown && order(change.Before, change.After) != 0 {
				p.out.ScopedChanges = append(p.out.ScopedChanges, change)
			}
		}
	}
}

// crossings words the contributors that both sides have, and that a quota sees on only one.
func crossings(moves []move, earlier, later finding.Quota, namespace, key string) []finding.Cause {
	var causes []finding.Cause
	for _, m := range moves {
		if m.was.Resource != m.is.Resource {
			continue
		}
		cause := finding.Cause{Resource: m.resource(), Before: "0", After: "0", Message: withoutNamespace(m.resource(), namespace)}
		switch saw, sees := slices.Contains(earlier.Sees, cause.Resource), slices.Contains(later.Sees, cause.Resource); {
		case sees && !saw:
			cause.After = cmp.Or(m.is.Total[key], "0")
			cause.Message += " came into its scope"
		case saw && !sees:
			cause.Before = cmp.Or(m.was.Total[key], "0")
			cause.Message += " left its scope"
		}
		if cause.Before != cause.After {
			causes = append(causes, cause)
		}
	}
	return ranked(causes)
}
