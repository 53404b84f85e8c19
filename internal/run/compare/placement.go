package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// ruleNoNodeFits gives way to the rules about placement in a target that declares its pools.
const ruleNoNodeFits = "quota/no-node-fits"

// isOfLoss reports whether a finding is about the loss of a node or a zone, and so about all the workloads.
func isOfLoss(f *finding.Finding) bool {
	return f.Rule == "placement/node-loss" || f.Rule == "placement/zone-loss"
}

// byPlacement finds a group, a loss or a ceiling that points at another object, and a finding that went to another field of
// its workload. A custom resource is left out, since the field tells its workloads apart.
func byPlacement(f *finding.Finding) string {
	switch {
	case f.IsOfGroup(), isOfLoss(f), f.Rule == finding.RulePlacementAtCeiling:
		return f.Rule + "\x00" + f.Subject
	case f.IsOfPlacement() && f.Resource != nil && slices.Contains([]string{"", "apps", "batch"}, manifest.GroupOf(f.Resource.APIVersion)):
		return strings.Join([]string{f.Rule, f.Resource.String(), f.Subject}, "\x00")
	}
	return ""
}

// byGroupMember finds a group whose pools have changed.
func byGroupMember(f *finding.Finding) string {
	if !f.IsOfGroup() || f.Resource == nil {
		return ""
	}
	// The subject is "group", the resource, and the pools.
	return strings.Join([]string{f.Rule, f.Resource.String(), f.Subject[:strings.LastIndex(f.Subject, " ")]}, "\x00")
}

// hasGrown reports whether an overrun is larger than its earlier self. A group is short of a resource's sum, or else only
// of places for its largest pods. The two have no common unit, and the first is the graver.
func hasGrown(was, is *finding.Finding) bool {
	switch {
	case was.Overrun == nil || is.Overrun == nil:
		return false
	case is.IsOfGroup() && was.Overrun.Key != is.Overrun.Key:
		return is.Overrun.Key != "pods"
	}
	return order(is.Overrun.Excess, was.Overrun.Excess) > 0
}

// isUnjudged reports whether no bound was tried on a workload, or its failure was let pass.
func isUnjudged(row *finding.Placement) bool {
	return row != nil && row.Status == finding.PlacementUnknown && row.Reason != finding.ReasonContended && row.Reason != "not-packed"
}

// failsABound reports whether a workload does not fit, alone or in a group.
func failsABound(row *finding.Placement) bool {
	return row != nil && (row.Status == finding.Unschedulable || row.Reason == finding.ReasonContended)
}

// workloadsOf returns the earlier workloads that a finding is about. One about a budget or the loss of a node has none.
func (p *pair) workloadsOf(f *finding.Finding) []string {
	if f.Resource == nil || isOfLoss(f) {
		return nil
	}
	own := f.Resource.String()
	if p.before.placement[f.Subject] != nil {
		return []string{f.Subject}
	}
	labels := []string{own}
	if f.Overrun != nil {
		for _, share := range f.Overrun.Shares {
			labels = append(labels, share.Resource)
		}
	}
	if p.before.placement[own] == nil {
		labels = append(labels, p.before.partsOf[own]...)
	}
	return slices.DeleteFunc(labels, func(label string) bool { return p.before.placement[label] == nil })
}

// lostItsPools reports whether an earlier finding needs a declaration of pools that the target no longer has.
func (p *pair) lostItsPools(f *finding.Finding) bool {
	return (f.Rule == finding.RuleUnschedulable || f.Rule == finding.RulePlacementAtCeiling) && !p.after.declaresPools
}

// stillDoesNotFit reports whether an earlier finding only gave way to another about the same workloads.
func (p *pair) stillDoesNotFit(f *finding.Finding) bool {
	if f.Rule == ruleNoNodeFits && f.Resource != nil {
		return failsABound(p.after.placement[f.Resource.String()])
	}
	return f.IsOfPlacement() && !p.lostItsPools(f) &&
		slices.ContainsFunc(p.workloadsOf(f), func(label string) bool { return failsABound(p.after.placement[label]) })
}

// whyPlacementObscured returns why an earlier finding about placement may be gone although the pods fit no better, or "".
func (p *pair) whyPlacementObscured(f *finding.Finding) finding.Why {
	if len(p.after.nodePools) == 0 || p.lostItsPools(f) {
		return finding.Unknown
	}
	workloads := p.workloadsOf(f)
	doubts := p.placementDoubts()
	// Not all that such a finding rests on is named in it.
	isOpen := len(workloads) == 0 || f.IsOfGroup() && f.Overrun != nil && f.Overrun.RestCount > 0
	// These questions are asked only of the workloads that fit, and not where other nodes can come.
	isWhatIf := len(workloads) == 0 || f.Rule == finding.RulePlacementAtCeiling || f.Rule == "placement/rollout-stalls"
	if doubts.ofDaemons || isOpen && doubts.ofAny || isWhatIf && (doubts.lostPlace || p.after.isElastic && !p.before.isElastic) {
		return finding.Unknown
	}
	for _, label := range workloads {
		switch {
		case p.unaudited(p.before.placement[label].Location.File):
			return finding.NoLongerAudited
		case isUnjudged(p.after.placement[label]), p.lostRow(label):
			return finding.Unknown
		}
		if why := p.whyObscured(namespaceOf(label)); why != "" {
			return why
		}
	}
	return ""
}

// namespaceOf takes Kind/namespace/name apart.
func namespaceOf(label string) string {
	_, rest, _ := strings.Cut(label, "/")
	namespace, _, _ := strings.Cut(rest, "/")
	return namespace
}

// lostRow reports whether a workload has no verdict any more, and was not deleted.
func (p *pair) lostRow(label string) bool {
	return p.after.placement[label] == nil &&
		(len(p.after.labelled(label)) > 0 || p.unread(label) || p.unaudited(p.before.placement[label].Location.File))
}

// placementDoubts say which workloads took room on the nodes, or were judged, and now are not although they are still there.
type placementDoubts struct {
	// ofDaemons matters to every bound, since their pods are on the nodes first.
	ofAny, ofDaemons bool
	// lostPlace says that one which fitted no longer does, and so takes no room.
	lostPlace bool
}

func (p *pair) placementDoubts() placementDoubts {
	if p.doubts != nil {
		return *p.doubts
	}
	var doubts placementDoubts
	for label, was := range p.before.placement {
		is := p.after.placement[label]
		if !isUnjudged(was) && (isUnjudged(is) || p.lostRow(label)) {
			doubts.ofAny = true
			doubts.ofDaemons = doubts.ofDaemons || strings.HasPrefix(label, "DaemonSet/")
		}
		doubts.lostPlace = doubts.lostPlace || was.Status == finding.Fits && is != nil && is.Status != finding.Fits
	}
	p.doubts = &doubts
	return doubts
}

// nodePools lists the requested resources whose total or allocatable moved. A side without nodes, such as a baseline
// from before they were judged, has no figures to compare.
func (p *pair) nodePools() {
	if len(p.before.nodePools) == 0 || len(p.after.nodePools) == 0 {
		return
	}
	absent := &finding.NodePool{Complete: true}
	for _, name := range keysOf(p.before.nodePools, p.after.nodePools) {
		was, is := cmp.Or(p.before.nodePools[name], absent), cmp.Or(p.after.nodePools[name], absent)
		for _, key := range keysOf(was.Total, is.Total) {
			p.compareNodePool(finding.SumChange{
				Target: p.target, NodePool: name, Key: key, Before: cmp.Or(was.Total[key], "0"), After: cmp.Or(is.Total[key], "0"),
				LimitBefore: was.Allocatable[key], Limit: is.Allocatable[key], IncompleteBefore: !was.Complete, Incomplete: !is.Complete,
			})
		}
	}
}

func (p *pair) compareNodePool(change finding.SumChange) {
	switch direction := order(change.After, change.Before); {
	case direction < 0 && (change.Incomplete || p.placementDoubts().ofAny || p.placementDoubts().lostPlace):
		change.Incomplete = true
		change.Why = finding.Unknown
		p.out.Uncertain = append(p.out.Uncertain, change)
	case direction != 0, change.After != "0" && limitMoved(change):
		p.out.NodePoolChanges = append(p.out.NodePoolChanges, change)
	}
}
