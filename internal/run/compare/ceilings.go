package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
)

// ceiling lists a key's ceiling if that says more than its total does: an autoscaler's bound moved, or the total stayed.
func (p *pair) ceiling(total finding.SumChange, was, is *finding.Reservation, moves func() []move) {
	change := total
	change.Figure = finding.FigureCeiling
	change.Before = cmp.Or(was.Ceiling[total.Key], "0")
	change.After = cmp.Or(is.Ceiling[total.Key], "0")
	direction := order(change.After, change.Before)
	if direction == 0 || direction < 0 && p.lostSight(total.Namespace) {
		return
	}
	isNews := order(total.Before, total.After) == 0
	for _, m := range moves() {
		before, after := atCeiling(m.was, total.Key), atCeiling(m.is, total.Key)
		if order(before, after) == 0 {
			continue
		}
		name := withoutNamespace(m.resource(), total.Namespace)
		cause := finding.Cause{Resource: m.resource(), Before: before, After: after, Message: name + " " + p.describe(m, total.Key)}
		if words := describeBound(m); words != "" {
			cause.Message = name + " " + words
			isNews = true
		}
		change.Causes = append(change.Causes, cause)
	}
	change.Causes = ranked(change.Causes)
	isRefused := func(c finding.Cause) bool { return direction < 0 && p.isRefused(c.Resource) }
	if isNews && !slices.ContainsFunc(change.Causes, isRefused) {
		p.out.CeilingChanges = append(p.out.CeilingChanges, change)
	}
}

// atCeiling returns what a contributor adds to a key's ceiling.
func atCeiling(c finding.Contributor, key string) string {
	total := amount(c.Total[key])
	if c.Pods != nil {
		total = quantity.Add(total, quantity.Mul(amount(c.Pod[key]), c.Pods.Ceiling-c.Pods.Total))
	}
	return quantity.Format(total)
}

// describeBound says how far a workload can scale, if that moved and is more than it has. Otherwise it returns "".
func describeBound(m move) string {
	was, is := m.was.Pods, m.is.Pods
	scales := func(pods *finding.PodCounts) bool { return pods != nil && pods.Ceiling > pods.Total }
	switch {
	case was == nil && scales(is):
		return "can reach " + podCount(m.is, is.Ceiling)
	case was != nil && is != nil && was.Ceiling != is.Ceiling && (scales(was) || scales(is)):
		return fmt.Sprintf("can reach %s instead of %d", podCount(m.is, is.Ceiling), was.Ceiling)
	}
	return ""
}
