package compare

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Workloads and quotas that come or go are named, since no total need move for that.

func (p *pair) workloads() {
	if p.isUndeployed {
		return
	}
	for _, name := range keysOf(p.before.namespaces, p.after.namespaces) {
		for _, m := range movesOf(p.before.namespace(name), p.after.namespace(name)) {
			c, fate := m.is, finding.Added
			if c.Resource == "" {
				c, fate = m.was, finding.Removed
			}
			isOneSided := m.was.Resource == "" || m.is.Resource == ""
			if isOneSided && (c.Pods != nil || c.Declared) && p.does(fate, name, c.Resource) {
				p.out.WorkloadChanges = append(p.out.WorkloadChanges, finding.WorkloadChange{
					Target: p.target, Namespace: name, Resource: c.Resource, Change: fate, Location: c.Location,
				})
			}
		}
	}
}

// does reports whether the change adds or removes an object of which only one side has a row.
func (p *pair) does(fate finding.Fate, namespace, label string) bool {
	earlier, later := p.before.written(label), p.after.written(label)
	hasBase := p.existed != nil
	switch {
	case fate == finding.Added && hasBase:
		return earlier == nil && later != nil && len(p.before.labelled(label)) == 0 && p.isAdded(later)
	case fate == finding.Added:
		return later != nil && !p.isRegrouped && p.before.namespace(namespace).Complete
	case len(p.after.labelled(label)) > 0:
		return false
	case hasBase:
		return earlier != nil && p.isRemoved(earlier)
	}
	return !p.lostSight(namespace)
}

func (p *pair) removedLimits() {
	if p.isUndeployed {
		return
	}
	for _, name := range keysOf(p.before.namespaces, nil) {
		for _, quota := range p.before.namespace(name).Quotas {
			p.compareLimits(name, manifest.Label("ResourceQuota", name, quota.Name), quota, p.after.namespace(name).Quotas)
		}
	}
	for _, name := range keysOf(p.before.clusterQuotas, nil) {
		was := p.before.clusterQuota(name)
		var later []finding.Quota
		for _, is := range p.after.clusterQuotas {
			if is.Name == name || len(without(was.Namespaces, is.Namespaces)) == 0 {
				later = append(later, is.Quota)
			}
		}
		p.compareLimits("", manifest.Label(manifest.ClusterQuotaKind, "", name), was.Quota, later)
	}
}

// compareLimits holds an earlier quota against the later ones that could take its place.
func (p *pair) compareLimits(namespace, label string, was finding.Quota, later []finding.Quota) {
	row := finding.RemovedLimit{Target: p.target, Namespace: namespace, Resource: label, Change: finding.Removed, Location: was.Location}
	for _, use := range was.Usage {
		limitsIt := func(is finding.Quota) bool {
			return hardOf(is, use.Key) != "" && (is.Name == was.Name || len(is.Scopes) == 0 || slices.Equal(is.Scopes, was.Scopes))
		}
		if !slices.ContainsFunc(later, limitsIt) {
			row.Keys = append(row.Keys, use.Key)
		}
	}
	slices.Sort(row.Keys)
	row.Keys = slices.Compact(row.Keys)
	// A limit that can no longer be read is not removed.
	isBroken := func(f *finding.Finding) bool { return f.Resource != nil && f.Resource.String() == label }
	switch i := slices.IndexFunc(later, func(is finding.Quota) bool { return is.Name == was.Name }); {
	case i < 0 && p.does(finding.Removed, namespace, label):
	case i >= 0 && len(row.Keys) > 0 && !slices.ContainsFunc(p.hiding, isBroken):
		row.Change = finding.Changed
		row.Location = later[i].Location
	default:
		return
	}
	p.out.RemovedLimits = append(p.out.RemovedLimits, row)
}
