package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

const (
	ruleInvalidPolicy   = "quota/invalid-policy"
	reasonInvalidPolicy = "invalid-policy"
)

// A blindSpot is an object, or else a file, that leaves the sums of one side incomplete.
type blindSpot struct {
	// first is the gap that speaks for it.
	first manifest.Gap
	// digests are those of its gaps. An object that deploys no others has none.
	digests map[string]bool
	reasons map[string]bool
	// namespaces are those of its gaps, of which "" stands for all.
	namespaces map[string]bool
}

func (b *blindSpot) isFile() bool { return b.first.Resource == "" }

// blindSpots returns them by label or file.
func (s *side) blindSpots() map[string]*blindSpot {
	if s.blind != nil {
		return s.blind
	}
	s.blind = map[string]*blindSpot{}
	// Only a row can tell whether Secrets matter.
	for _, gap := range s.inputGaps {
		if gap.Reason != manifest.GapSecrets {
			s.addGap(gap.Namespace, gap)
		}
	}
	for _, name := range keysOf(s.namespaces, nil) {
		for _, gap := range s.namespaces[name].Incomplete {
			s.addGap(name, gap)
		}
	}
	for _, name := range keysOf(s.clusterQuotas, nil) {
		for _, gap := range s.clusterQuotas[name].Incomplete {
			s.addGap("", gap)
		}
	}
	for _, gap := range s.inputGaps {
		if spot := s.blind[gap.Subject()]; spot != nil && gap.Digest != "" {
			spot.digests[gap.Digest] = true
		}
	}
	return s.blind
}

// addInvalidLimits adds to the blind spots the quotas and LimitRanges that are left out. No row has a gap for them, since
// the cluster refuses them too. For that reason one that only the base has hides nothing.
func (s *side) addInvalidLimits() {
	for _, f := range s.all() {
		if f.Rule == ruleInvalidPolicy && f.Resource != nil {
			s.addGap(f.Resource.Namespace, manifest.Gap{Reason: reasonInvalidPolicy, Message: f.Message, Resource: f.Resource.String(), Location: f.Location})
		}
	}
}

func (s *side) addGap(namespace string, gap manifest.Gap) {
	subject := gap.Subject()
	if subject == "" {
		return
	}
	if s.blind[subject] == nil {
		s.blind[subject] = &blindSpot{first: gap, digests: map[string]bool{}, reasons: map[string]bool{}, namespaces: map[string]bool{}}
	}
	s.blind[subject].reasons[gap.Reason] = true
	s.blind[subject].namespaces[namespace] = true
}

// written returns the manifest that has a label, or nil. One that deploys to this target may be in another.
func (s *side) written(label string) *manifest.Object {
	for _, o := range s.labelled(label) {
		if !o.RootCreator().Snapshot {
			return o
		}
	}
	if s.deployers == nil {
		s.deployers = map[string]*manifest.Object{}
		for _, o := range s.objects {
			for _, deployer := range o.Deployers() {
				s.deployers[deployer.Label()] = deployer
			}
		}
		for _, o := range s.owners {
			s.deployers[o.Label()] = o
		}
	}
	return s.deployers[label]
}

// unknownChanges lists the blind spots that the change touches. A baseline does not say what those were made from.
func (p *pair) unknownChanges() {
	if p.existed == nil || p.isRegrouped {
		return
	}
	was, is := p.before.blindSpots(), p.after.blindSpots()
	p.after.addInvalidLimits()
	for _, subject := range keysOf(was, is) {
		spot := cmp.Or(is[subject], was[subject])
		row := finding.UnknownChange{
			Target: p.target, Resource: subject, Reason: spot.first.Reason, Message: spot.first.Message,
			AtBase: is[subject] == nil, Location: spot.first.Location,
		}
		if spot.isFile() {
			row.Change = p.fateOfFile(subject, was[subject], is[subject])
		} else {
			row.Change = p.fateOfObject(subject, was[subject], is[subject])
		}
		if o := cmp.Or(p.after.written(subject), p.before.written(subject)); o != nil {
			row.Location = o.Origin.Start()
		}
		// What comes and goes there leaves or joins a cluster, which has the row, or else has no effect.
		if row.Change == finding.Changed || row.Change != "" && !p.isUndeployed {
			p.out.UnknownChanges = append(p.out.UnknownChanges, row)
		}
	}
}

// fateOfFile returns what the change does to a file that is a blind spot on one side or both, or "".
func (p *pair) fateOfFile(file string, was, is *blindSpot) finding.Fate {
	switch {
	case was != nil && is != nil && maps.Equal(was.digests, is.digests):
		return ""
	case was == nil && p.before.hasFileLike(is, p.after), is == nil && p.after.hasFileLike(was, p.before):
		return ""
	case is == nil && (p.unaudited(file) || slices.ContainsFunc(p.partedFrom, func(s *side) bool { return s.blindSpots()[file] != nil })):
		return ""
	case was == nil && !p.existed(file):
		return finding.Added
	case is == nil && !p.exists(file):
		return finding.Removed
	}
	return finding.Changed
}

// hasFileLike reports whether the side has the same blind spot in a file in which the other has none, as after a move.
func (s *side) hasFileLike(spot *blindSpot, other *side) bool {
	for file, own := range s.blindSpots() {
		if own.isFile() && other.blindSpots()[file] == nil && len(own.digests) > 0 && maps.Equal(own.digests, spot.digests) {
			return true
		}
	}
	return false
}

// fateOfObject is fateOfFile for an object.
func (p *pair) fateOfObject(label string, was, is *blindSpot) finding.Fate {
	earlier, later := p.before.written(label), p.after.written(label)
	switch {
	case earlier == nil && later != nil && was == nil:
		return fateIf(p.isAdded(later), finding.Added)
	case earlier != nil && later == nil && is == nil:
		return fateIf(p.isRemoved(earlier), finding.Removed)
	case earlier != nil && later != nil && (inventory.Differ(earlier, later) || p.isResized(later)):
		return finding.Changed
	}
	// A deployer that is followed on one side only was given something else to read.
	return fateIf(!maps.Equal(digestsOf(was), digestsOf(is)), finding.Changed)
}

// isResized reports whether a workload has no pod that is counted, and its pod is charged otherwise than before, as after
// an edit to a LimitRange or a sidecar.
func (p *pair) isResized(o *manifest.Object) bool {
	was, is := p.before.contributor(o), p.after.contributor(o)
	return was.Pods != nil && is.Pods != nil && is.Pods.Total == 0 && !maps.Equal(was.Pod, is.Pod) && !p.lostSight(o.Namespace)
}

// contributor returns what an object adds to its namespace, which may be nothing.
func (s *side) contributor(o *manifest.Object) finding.Contributor {
	all, label := s.namespace(o.Namespace).Contributors, o.Label()
	if i := slices.IndexFunc(all, func(c finding.Contributor) bool { return c.Resource == label }); i >= 0 {
		return all[i]
	}
	return finding.Contributor{}
}

func digestsOf(spot *blindSpot) map[string]bool {
	if spot == nil {
		return nil
	}
	return spot.digests
}

func fateIf(holds bool, fate finding.Fate) finding.Fate {
	if holds {
		return fate
	}
	return ""
}

// isAdded reports whether a later object that the base lacks is new, and has not merely come into sight.
func (p *pair) isAdded(o *manifest.Object) bool {
	return !p.isRegrouped && !p.before.mayHide(o, p.after)
}

// isRemoved reports whether an earlier object that the target lacks is gone, and is not merely out of sight.
func (p *pair) isRemoved(o *manifest.Object) bool {
	return !p.isRegrouped && !p.after.mayHide(o, p.before) && !p.unseen.Deploy(o) && !p.unaudited(o.RootCreator().Origin.Start().File) &&
		!slices.ContainsFunc(p.partedFrom, func(s *side) bool { return s.written(o.Label()) != nil })
}

// mayHide reports whether an object of the other side could be in a blind spot of this one. That takes a gap which the
// other side lacks, or else the file of the object.
func (s *side) mayHide(o *manifest.Object, other *side) bool {
	isOwn := func(subject string) bool {
		spot, twin := s.blindSpots()[subject], other.blindSpots()[subject]
		return spot != nil && (twin == nil || !maps.Equal(spot.reasons, twin.reasons))
	}
	for above := o.Derivation.Parent; above != nil; above = above.Derivation.Parent {
		if isOwn(above.Label()) {
			return true
		}
	}
	for file, spot := range s.blindSpots() {
		if spot.isFile() && (file == o.Origin.Start().File && spot.first.Reason == manifest.GapUnread ||
			isOwn(file) && (spot.namespaces[""] || spot.namespaces[o.Namespace])) {
			return true
		}
	}
	return false
}

// isHiddenOn reports whether a manifest of this side could be in a blind spot of the other.
func (s *side) isHiddenOn(other *side, label string) bool {
	o := s.written(label)
	return o != nil && other.mayHide(o, s)
}
