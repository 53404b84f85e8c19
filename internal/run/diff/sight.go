package diff

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// An object is added or removed only if the side that lacks it could have shown it.

// sight is what keeps the two sides of a pair from being seen in full.
type sight struct {
	*pair
	// earlier and later are the blind spots of each side.
	earlier, later []*spot
}

type spot struct {
	engine.BlindSpot
	// isOwn is false for that of another target.
	isOwn bool
	// isShared says that the other side has it too, so that it hides the same on both.
	isShared bool
	// hasHidden says that an object was withheld because of it.
	hasHidden bool
	mayHide   func(*manifest.Object) bool
}

var lineNumber = regexp.MustCompile(`:\d+\b|\bline \d+`)

// keyOf stays the same when lines move.
func keyOf(s engine.BlindSpot) [3]string {
	return [3]string{s.Resource, s.Location.File, lineNumber.ReplaceAllString(s.Message, "")}
}

func (p *pair) sight() *sight {
	s := &sight{pair: p, earlier: p.before.spots(p.after), later: p.after.spots(p.before)}
	markShared(s.earlier, s.later, p.after)
	markShared(s.later, s.earlier, p.before)
	for _, d := range p.in.Dropped {
		if d.Family == p.after.Family {
			s.later = append(s.later, d.spot(p.isDroppedBy(d)))
		}
	}
	for _, t := range p.after.relatives {
		for _, file := range t.Unparsed {
			s.later = append(s.later, unparsedSpot(file))
		}
	}
	return s
}

// isDroppedBy reports whether the whole target went with a drop: its family did, or the directory that it was built from.
func (p *pair) isDroppedBy(d Drop) bool {
	isOfPart := func(file string) bool { return dirs.Contains(p.before.Part, file) }
	return len(p.after.relatives) == 0 || p.after.Name == "" && p.before.Part != "" && slices.ContainsFunc(d.Files, isOfPart)
}

// unparsedSpot is for a broken file that may be anything. Only the objects that it had at the base show it to be a manifest.
func unparsedSpot(file string) *spot {
	blind := engine.BlindSpot{
		Scope: engine.NoObject, Message: "the file had manifests, and can no longer be parsed", Location: manifest.Location{File: file, Line: 1},
	}
	return &spot{BlindSpot: blind, mayHide: func(o *manifest.Object) bool { return comesFrom(o, file) }}
}

// comesFrom reports whether an object is in a file, or is deployed or created by one that is.
func comesFrom(o *manifest.Object, file string) bool {
	return inLineage(o, func(each *manifest.Object) bool { return each.Origin.Start().File == file })
}

// markShared looks for a target's own spots among those of its counterpart, and for the others in all of the other side.
func markShared(spots, others []*spot, other *side) {
	ofCounterpart := map[[3]string]bool{}
	for _, s := range others {
		ofCounterpart[keyOf(s.BlindSpot)] = ofCounterpart[keyOf(s.BlindSpot)] || s.isOwn
	}
	for _, s := range spots {
		if s.isOwn {
			s.isShared = ofCounterpart[keyOf(s.BlindSpot)]
		} else {
			s.isShared = other.blindSpots()[keyOf(s.BlindSpot)]
		}
	}
}

// spots returns those of the side's target and of its relatives. A deployer may be in another target than its objects,
// and a fault may turn a cluster's files into those of another target, or of none.
func (s *side) spots(other *side) []*spot {
	var spots []*spot
	for _, t := range s.relatives {
		isOwn := t == s.Target
		isAbove := s.isBelow(t) || s.Name == "" && !t.IsUndeployed || s.isRegrouped(other)
		for _, blind := range t.BlindSpots {
			// An overlay that fails says nothing about the objects of another.
			if isOwn || isAbove || blind.Scope == engine.ObjectsOfFile && t.IsUndeployed {
				spots = append(spots, &spot{BlindSpot: blind, isOwn: isOwn, mayHide: reachOf(blind)})
			}
		}
	}
	return spots
}

// isBelow reports whether a target deploys to the side's, directly or not.
func (s *side) isBelow(t *Target) bool {
	for home := named(s.all, s.Home); home != nil; home = named(s.all, home.Home) {
		if home == t {
			return true
		}
	}
	return false
}

func reachOf(blind engine.BlindSpot) func(*manifest.Object) bool {
	return func(o *manifest.Object) bool {
		switch blind.Scope {
		case engine.ObjectsOfFile:
			return comesFrom(o, blind.Location.File)
		case engine.DeployedObjects:
			return inLineage(o.Derivation.Parent, func(owner *manifest.Object) bool { return owner.Label() == blind.Resource })
		case engine.CreatedObjects:
			return o.Creator() != nil
		case engine.GeneratedSecrets:
			return o.Type() == "Secret"
		}
		return blind.Scope == engine.AnyObject
	}
}

// inLineage reports whether o, which may be nil, or one of the objects that it comes from passes a test.
func inLineage(o *manifest.Object, test func(*manifest.Object) bool) bool {
	for ; o != nil; o = o.Derivation.Parent {
		if test(o) {
			return true
		}
	}
	return false
}

// spot hides the objects of the dropped files, or if the whole target went with them all of its objects.
func (d Drop) spot(isWhole bool) *spot {
	blind := engine.BlindSpot{
		Message: fmt.Sprintf("%s still exists, and the configuration no longer reads it", d.Path), Location: manifest.Location{File: d.Files[0], Line: 1},
	}
	return &spot{BlindSpot: blind, mayHide: func(o *manifest.Object) bool {
		return isWhole || inLineage(o, func(each *manifest.Object) bool {
			file := each.Origin.Start().File
			_, isDropped := slices.BinarySearch(d.Files, file)
			return isDropped || dirs.Contains(d.Files[0], file)
		})
	}}
}

// withholds reports whether an object may differ only because one side sees less than the other.
func (s *sight) withholds(m match) bool {
	switch {
	// A cluster whose entry is broken falls apart into files, which differ in every way from what it deployed.
	case s.before.isRegrouped(s.after) && (s.before.isFollowed() && losesInput(s.later) || s.after.isFollowed() && losesInput(s.earlier)):
		return true
	case m.fate() == finding.Added:
		return hides(s.earlier, m.after.Object)
	case m.fate() == finding.Removed:
		return hides(s.later, m.before.Object)
	// Without its deployer, an object is read as it is written.
	case ownerOf(m.before.Object) != ownerOf(m.after.Object) && (hides(s.later, m.before.Object) || hides(s.earlier, m.after.Object)):
		return true
	}
	return m.before.LacksValues != m.after.LacksValues
}

// hides reports whether an object may be behind one of the spots that only its side has, and marks that. In a file that is
// broken on both sides, the fault may have moved to another document.
func hides(spots []*spot, o *manifest.Object) bool {
	i := slices.IndexFunc(spots, func(s *spot) bool { return (!s.isShared || s.Scope == engine.ObjectsOfFile) && s.mayHide(o) })
	if i >= 0 {
		spots[i].hasHidden = true
	}
	return i >= 0
}

// losesInput reports whether input was lost on one side only, and marks that.
func losesInput(spots []*spot) bool {
	i := slices.IndexFunc(spots, func(s *spot) bool {
		return !s.isShared && s.Resource == "" && (s.Scope == engine.AnyObject || s.Scope == engine.ObjectsOfFile)
	})
	if i >= 0 {
		spots[i].hasHidden = true
	}
	return i >= 0
}

// unseen returns the target's own spots, and those of others that hid an object. One that both sides have comes once.
func (s *sight) unseen() []finding.Unseen {
	var unseen []finding.Unseen
	add := func(blind engine.BlindSpot, side finding.Side) {
		blind.Location.Excerpt = ""
		unseen = append(unseen, finding.Unseen{
			Targets: []string{s.name}, Side: side, Reason: blind.Reason, Resource: blind.Resource, Message: blind.Message, Location: blind.Location,
		})
	}
	for _, each := range s.later {
		switch {
		case each.isShared && (each.isOwn || each.hasHidden):
			add(each.BlindSpot, finding.BothSides)
		case each.isOwn || each.hasHidden:
			add(each.BlindSpot, finding.HeadSide)
		}
	}
	for _, each := range s.earlier {
		if each.isOwn && !each.isShared || !each.isOwn && each.hasHidden {
			add(each.BlindSpot, finding.BaseSide)
		}
	}
	// A path that holds nothing on either side is more likely a mistake than unchanged.
	if len(unseen) == 0 && s.after.Emptiness != nil && len(s.before.Objects) == 0 {
		add(*s.after.Emptiness, finding.BothSides)
	}
	return unseen
}
