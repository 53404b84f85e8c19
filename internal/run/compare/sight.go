package compare

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// Something is fixed or saved only if its cause is gone. These are the other ways in which it can leave a report.

// whyGone returns why an earlier finding is gone although it may not be fixed, or "".
func (p *pair) whyGone(f *finding.Finding, unjudged bool) finding.Why {
	switch {
	case p.unaudited(f.Location.File):
		return finding.NoLongerAudited
	case unjudged, p.mayStillBeSplit(f), p.mayStillBeRefused(f), p.lostEntries, p.unseen.mayHide(f):
		return finding.Unknown
	// The base's remote is missing in this very run, so what the change does to its objects is not known.
	case f.Rule == manifest.RuleNotFetched && p.before.objects != nil:
		return finding.Unknown
	}
	if why := p.whySumObscured(f); why != "" {
		return why
	}
	switch {
	case f.Resource != nil && p.unread(f.Resource.String()):
		return finding.Unknown
	case f.Object != nil && f.Object.Creator() != nil && len(p.after.labelled(f.Object.Label())) == 0 && p.whyObscured(f.Object.Namespace) != "":
		return finding.Unknown
	case f.Resource != nil && p.rules[f.Rule].Hides == "" && p.isOutOfSight(f.Resource.String()):
		return finding.Unknown
	case p.rules[f.Rule].RestsOnSizes && p.lostSizing().hides(f):
		return finding.Unknown
	case p.lostItsLimit(f):
		return finding.NoLongerLimited
	}
	return ""
}

// whySumObscured returns why less is seen than before of the sum or the nodes that an earlier finding was of, or "".
func (p *pair) whySumObscured(f *finding.Finding) finding.Why {
	switch {
	case f.IsOfPlacement():
		return p.whyPlacementObscured(f)
	case f.Rule == ruleNoNodeFits && f.Resource != nil && isUnjudged(p.after.placement[f.Resource.String()]) && p.after.declaresPools:
		return finding.Unknown
	case f.Overrun == nil:
		return ""
	case f.Resource.IsClusterQuota():
		return p.whyQuotaObscured(f.Resource.Name)
	}
	return p.whyAnyObscured(append([]string{f.Overrun.Namespace}, p.before.pool(f.Overrun.Namespace).Namespaces...))
}

func (p *pair) whyAnyObscured(namespaces []string) finding.Why {
	for _, name := range namespaces {
		if why := p.whyObscured(name); why != "" {
			return why
		}
	}
	return ""
}

// mayStillBeSplit reports whether a finding of a split namespace may be gone only because this run sees less.
func (p *pair) mayStillBeSplit(f *finding.Finding) bool {
	return f.Rule == finding.RuleSplitNamespace && (p.someTargets || f.Resource != nil && p.lostSight(f.Resource.Namespace))
}

// lostItsLimit reports whether an overrun is gone because its limit is, while the sum is still above what that was.
func (p *pair) lostItsLimit(f *finding.Finding) bool {
	o := f.Overrun
	if o == nil || f.Resource == nil || f.IsOfPlacement() {
		return false
	}
	if f.Resource.IsClusterQuota() {
		return p.escaped(p.before.clusterQuota(f.Resource.Name), o)
	}
	row := p.after.namespace(o.Namespace)
	if f.Resource.Kind == "ResourceQuota" {
		limited := slices.ContainsFunc(row.Quotas, func(q finding.Quota) bool {
			return hardOf(q, o.Key) != "" && (q.Name == f.Resource.Name || len(q.Scopes) == 0) && len(q.Scopes) <= len(p.scopesBefore(f))
		})
		return !limited && order(row.Peak[o.Key], o.Limit) > 0
	}
	was := p.before.poolState(o.Namespace)
	return was.Namespace != "" && p.after.pool(o.Namespace).Budget[o.Key] == "" && order(used(p.after.unbounded(was).Pool, o.Key), o.Limit) > 0
}

// scopesBefore returns the scopes that an overrun's quota had. One that has more now sees fewer pods.
func (p *pair) scopesBefore(f *finding.Finding) []string {
	for _, quota := range p.before.namespace(f.Overrun.Namespace).Quotas {
		if quota.Name == f.Resource.Name {
			return quota.Scopes
		}
	}
	return nil
}

// whyObscured returns why less is seen of a namespace than before, or "".
func (p *pair) whyObscured(namespace string) finding.Why {
	why, known := p.obscured[namespace]
	if known {
		return why
	}
	switch {
	case p.lostFiles(namespace):
		why = finding.NoLongerAudited
	case p.isRegrouped, p.hasNewGap(namespace), p.lostCreated(namespace), p.lostDeployed(namespace), p.wasParted(namespace),
		p.lostSizing().namespaces[namespace],
		slices.ContainsFunc(p.hiding, func(f *finding.Finding) bool { return p.dims(f, namespace) }):
		why = finding.Unknown
	}
	if p.obscured == nil {
		p.obscured = map[string]finding.Why{}
	}
	p.obscured[namespace] = why
	return why
}

func (p *pair) lostSight(namespace string) bool { return p.whyObscured(namespace) != "" }

// lostFiles reports whether something that counted in a namespace is in a file that is no longer audited.
func (p *pair) lostFiles(namespace string) bool {
	was := p.before.namespace(namespace)
	return slices.ContainsFunc(was.Contributors, func(c finding.Contributor) bool { return p.unaudited(c.Location.File) }) ||
		slices.ContainsFunc(was.Quotas, func(q finding.Quota) bool { return p.unaudited(q.Location.File) }) ||
		slices.ContainsFunc(p.before.in(namespace), func(o *manifest.Object) bool { return p.unaudited(o.RootCreator().Origin.Start().File) }) ||
		slices.ContainsFunc(p.setsOf(namespace), func(label string) bool {
			return slices.ContainsFunc(p.before.labelled(label), func(o *manifest.Object) bool { return p.unaudited(o.Origin.Start().File) })
		})
}

// lostCreated reports whether an object is gone from a namespace because what created it, in any namespace, can no longer
// be expanded.
func (p *pair) lostCreated(namespace string) bool {
	return slices.ContainsFunc(p.before.in(namespace), func(o *manifest.Object) bool {
		creator := o.RootCreator()
		return creator != o && len(p.after.labelled(o.Label())) == 0 && len(p.after.labelled(creator.Label())) > 0 && p.hasNewGap(creator.Namespace)
	})
}

// wasParted reports whether something that counted in a namespace is now summed in another target of a split.
func (p *pair) wasParted(namespace string) bool {
	return slices.ContainsFunc(p.before.namespace(namespace).Contributors, func(c finding.Contributor) bool {
		has := func(s *side) bool { return len(s.labelled(c.Resource)) > 0 }
		return !has(p.after) && slices.ContainsFunc(p.partedFrom, has)
	})
}

// setsOf returns the labels of the objects that sized the sidecars of a namespace.
func (p *pair) setsOf(namespace string) []string {
	var labels []string
	for _, c := range p.before.namespace(namespace).Contributors {
		for _, row := range p.before.sidecars[c.Resource] {
			if row.SizedBy() != "" {
				labels = append(labels, row.SizedBy())
			}
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// hasNewGap reports whether a namespace's sum has a gap that it did not have before.
func (p *pair) hasNewGap(namespace string) bool {
	was, is := p.before.namespace(namespace), p.after.namespace(namespace)
	if is.Complete || was.Complete {
		return !is.Complete
	}
	known := knownGaps(was)
	// Unread input is one gap however much of it there is, so only the findings show that it has grown.
	return p.after.lost && (p.hasNewInputError() || p.hasNewOmission()) ||
		slices.ContainsFunc(is.Incomplete, func(gap manifest.Gap) bool { return !known(gap) })
}

// dims reports whether a new finding hides something that counted in a namespace, although the row has no gap for it:
// a LimitRange's defaults, a SidecarSet's containers, or what an owner in any namespace created or declared.
func (p *pair) dims(f *finding.Finding, namespace string) bool {
	switch {
	case f.Resource == nil:
		return false
	case f.Resource.Kind == "LimitRange":
		return f.Resource.Namespace == namespace
	case p.rules[f.Rule].Hides != finding.HidesYield:
		return f.Resource.Kind == "SidecarSet" && slices.Contains(p.setsOf(namespace), f.Resource.String())
	case p.before.objects == nil:
		return true // A baseline does not say who created what.
	}
	return slices.ContainsFunc(p.before.namespace(namespace).Contributors, func(c finding.Contributor) bool { return c.Declared }) ||
		slices.ContainsFunc(p.before.in(namespace), func(o *manifest.Object) bool {
			return o.Creator() != nil && len(p.after.labelled(o.Label())) == 0 && len(p.after.labelled(o.RootCreator().Label())) > 0
		})
}

// unjudged returns a test of whether an earlier finding may be gone only because the change broke what it was held
// against: a quota, LimitRange, SidecarSet or Tenant is now invalid, holds a placeholder, or may be in an unread file.
func (p *pair) unjudged(now []*finding.Finding) func(*finding.Finding) bool {
	unusable := func(f *finding.Finding) bool {
		return p.rules[f.Rule].Hides != ""
	}
	// The namespace of what is cluster-wide, or could be anywhere, is "".
	broken := map[string]bool{"": p.after.lost && p.hasNewInputError() || p.hasNewOmission()}
	for _, f := range now {
		if f.Change == finding.New && unusable(f) && f.Resource != nil &&
			slices.Contains([]string{"ResourceQuota", manifest.ClusterQuotaKind, "LimitRange", "SidecarSet", "Tenant"}, f.Resource.Kind) {
			broken[f.Resource.Namespace] = true
		}
	}
	for _, name := range p.droppedFromQuotas() {
		broken[name] = true
	}
	return func(f *finding.Finding) bool {
		area, _, _ := strings.Cut(f.Rule, "/")
		return slices.Contains([]string{"placement", "quota", "reservation", "sidecar"}, area) && !unusable(f) &&
			f.Resource != nil && (broken[""] || broken[f.Resource.Namespace])
	}
}

// unread reports whether an object that is gone may be in a file that can no longer be read, or in a missing remote.
func (p *pair) unread(label string) bool {
	return (p.after.lost || p.hasNewOmission()) && len(p.after.labelled(label)) == 0
}

// hasNewOmission reports whether a build goes on without a remote or a plugin that it did not lack before, or less is seen
// of what an owner deploys.
func (p *pair) hasNewOmission() bool {
	if p.newOmission == nil {
		p.newOmission = new(len(p.unseen) > 0 || slices.ContainsFunc(p.after.all(), func(f *finding.Finding) bool {
			return f.Change == finding.New && (f.Rule == manifest.RuleNotFetched || f.Rule == document.RuleUnrendered)
		}))
	}
	return *p.newOmission
}

func (p *pair) hasNewInputError() bool {
	if p.newInputError == nil {
		p.newInputError = new(slices.ContainsFunc(slices.Concat(p.after.findings, findingsOf(p.after.waived)), func(f *finding.Finding) bool {
			return f.Change != finding.Unchanged && strings.HasPrefix(f.Rule, "input/")
		}))
	}
	return *p.newInputError
}

// isOutOfSight reports whether an object may still be there, although it can no longer be read or judged.
func (p *pair) isOutOfSight(label string) bool {
	return p.unread(label) ||
		slices.ContainsFunc(p.hiding, func(f *finding.Finding) bool {
			return f.Digest != "" && f.Resource != nil && f.Resource.String() == label
		}) ||
		slices.ContainsFunc(p.before.labelled(label), func(o *manifest.Object) bool { return p.unaudited(o.Origin.Start().File) })
}
