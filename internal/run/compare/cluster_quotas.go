package compare

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
)

// clusterQuota returns a row, which has no name if the side has no such quota.
func (s *side) clusterQuota(name string) *finding.ClusterQuota {
	return cmp.Or(s.clusterQuotas[name], &finding.ClusterQuota{Complete: true})
}

// summedFor returns the namespaces that an overrun is of. For a tenant pool that is only its root.
func (s *side) summedFor(f *finding.Finding) []string {
	if f.Resource.IsClusterQuota() {
		return s.clusterQuota(f.Resource.Name).Namespaces
	}
	return []string{f.Overrun.Namespace}
}

// sumOver adds up one figure of some namespaces.
func (s *side) sumOver(namespaces []string, figure func(*finding.Reservation) string) string {
	var sum resource.Quantity
	for _, name := range namespaces {
		sum = quantity.Add(sum, amount(figure(s.namespace(name))))
	}
	return quantity.Format(sum)
}

// isNewlyInDoubt reports whether a cluster quota has a reason of its own to be incomplete that it did not have.
func (p *pair) isNewlyInDoubt(name string) bool {
	known := knownGaps(&finding.Reservation{Incomplete: p.before.clusterQuota(name).Incomplete})
	for _, gap := range p.after.clusterQuota(name).Incomplete {
		if !known(gap) {
			return true
		}
	}
	return false
}

// whyQuotaObscured returns why less is seen than before of a cluster quota, or of what it was held against, or "".
func (p *pair) whyQuotaObscured(name string) finding.Why {
	was := p.before.clusterQuota(name)
	switch {
	case was.Name != "" && p.unaudited(was.Location.File):
		return finding.NoLongerAudited
	case p.isNewlyInDoubt(name):
		return finding.Unknown
	}
	return p.whyAnyObscured(was.Namespaces)
}

// droppedFromQuotas returns the namespaces that a cluster quota may have lost only because it cannot tell any more.
func (p *pair) droppedFromQuotas() []string {
	var dropped []string
	for name, was := range p.before.clusterQuotas {
		if p.isNewlyInDoubt(name) {
			dropped = append(dropped, without(was.Namespaces, p.after.clusterQuota(name).Namespaces)...)
		}
	}
	return dropped
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// escaped reports whether the namespaces of an earlier overrun are still above its limit, while some of what they use is
// now held against no cluster quota: that is gone, or has lost the key or a namespace, or has more scopes.
func (p *pair) escaped(was *finding.ClusterQuota, o *finding.Overrun) bool {
	unlimited := was.Namespaces
	for _, is := range p.after.clusterQuotas {
		if hardOf(is.Quota, o.Key) != "" && (is.Name == was.Name || len(is.Scopes) == 0) && len(is.Scopes) <= len(was.Scopes) {
			unlimited = without(unlimited, is.Namespaces)
		}
	}
	peak := func(row *finding.Reservation) string { return row.Peak[o.Key] }
	return order(p.after.sumOver(unlimited, peak), "") > 0 && order(p.after.sumOver(was.Namespaces, peak), o.Limit) > 0
}

// clusterQuotas lists those that moved. No namespace's figures show how full they are.
func (p *pair) clusterQuotas() {
	for _, name := range keysOf(p.before.clusterQuotas, p.after.clusterQuotas) {
		was, is := p.before.clusterQuota(name), p.after.clusterQuota(name)
		for _, key := range keysOf(usageByKey(was), usageByKey(is)) {
			p.compareClusterQuota(name, key, p.before.useOf(was, is, key), p.after.useOf(is, was, key))
		}
	}
}

func usageByKey(row *finding.ClusterQuota) map[string]finding.Usage {
	usage := map[string]finding.Usage{}
	for _, use := range row.Usage {
		usage[use.Key] = use
	}
	return usage
}

// sharedUse is one key of a cluster quota on one side.
type sharedUse struct {
	total, hard      string
	namespaces       []string
	complete, scoped bool
}

// useOf returns what a quota is charged. Where it does not limit the key, that is what the other side's would be. The
// rows of namespaces do not show what a scope sees, so for a scoped quota it is the other side's figure.
func (s *side) useOf(row, other *finding.ClusterQuota, key string) sharedUse {
	if use, limited := usageByKey(row)[key]; limited {
		return sharedUse{total: use.Total, hard: use.Hard, namespaces: row.Namespaces, complete: row.Complete, scoped: len(row.Scopes) > 0}
	}
	use := sharedUse{total: usageByKey(other)[key].Total, namespaces: other.Namespaces, scoped: len(other.Scopes) > 0}
	use.complete = !slices.ContainsFunc(use.namespaces, func(name string) bool { return !s.namespace(name).Complete })
	if !use.scoped {
		use.total = s.sumOver(use.namespaces, func(row *finding.Reservation) string { return row.Total[key] })
	}
	return use
}

func (p *pair) compareClusterQuota(name, key string, was, is sharedUse) {
	change := finding.SumChange{
		Target: p.target, ClusterQuota: name, Key: key, Before: was.total, After: is.total,
		LimitBefore: was.hard, Limit: is.hard, IncompleteBefore: !was.complete, Incomplete: !is.complete,
	}
	switch direction, why := order(change.After, change.Before), p.whyQuotaObscured(name); {
	case direction < 0 && why != "":
		change.Incomplete = true
		change.Why = why
		p.out.Uncertain = append(p.out.Uncertain, change)
	case direction != 0:
		// Which contributors a scope sees is not known.
		if !was.scoped && !is.scoped {
			change.Causes = ranked(p.sharedCauses(key, was.namespaces, is.namespaces))
		}
		p.file(change, &p.out.ClusterQuotaChanges)
	case change.After != "0" && limitMoved(change) && why == "":
		p.out.ClusterQuotaChanges = append(p.out.ClusterQuotaChanges, change)
	}
}

// sharedCauses gives a namespace that joins or leaves a quota as one cause, and of the others the contributors that moved.
func (p *pair) sharedCauses(key string, was, is []string) []finding.Cause {
	var causes []finding.Cause
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(was, is)))) {
		before, after := p.before.namespace(name), p.after.namespace(name)
		cause := finding.Cause{Resource: "Namespace/" + name, Before: "0", After: "0"}
		switch {
		case !slices.Contains(was, name):
			cause.After = cmp.Or(after.Total[key], "0")
			cause.Message = cause.Resource + " is now selected, with " + cause.After
		case !slices.Contains(is, name):
			cause.Before = cmp.Or(before.Total[key], "0")
			cause.Message = cause.Resource + " is no longer selected"
		default:
			causes = append(causes, p.causes("", key, movesOf(before, after))...)
		}
		if cause.Before != cause.After {
			causes = append(causes, cause)
		}
	}
	return causes
}
