package diff

import (
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A pair is one cluster at the base and now. The side of a cluster that is new or gone is an empty target.
type pair struct {
	in            *Input
	name          string
	before, after *side
	// secrets is the same for all pairs.
	secrets func() *secrets
}

// pairs returns the later targets with their counterparts, and then the targets that are gone.
func (in *Input) pairs() []*pair {
	var pairs []*pair
	taken := map[*Target]bool{}
	for _, later := range in.After {
		earlier := named(in.Before, in.Counterparts[later.Name])
		taken[earlier] = true
		if !later.IsUndeployed {
			pairs = append(pairs, in.newPair(later.Name, earlier, later))
		}
	}
	for _, earlier := range in.Before {
		if !taken[earlier] && !earlier.IsUndeployed && !earlier.IsUnselected {
			pairs = append(pairs, in.newPair(earlier.Name, earlier, nil))
		}
	}
	secrets := sync.OnceValue(func() *secrets { return secretsOf(slices.Concat(in.Before, in.After)) })
	for _, p := range pairs {
		p.secrets = secrets
	}
	return pairs
}

func named(targets []*Target, name string) *Target {
	if i := slices.IndexFunc(targets, func(t *Target) bool { return t.Name == name }); i >= 0 {
		return targets[i]
	}
	return nil
}

// newPair takes nil for the side that lacks the target.
func (in *Input) newPair(name string, earlier, later *Target) *pair {
	if earlier == nil {
		earlier = &Target{Family: later.Family}
	}
	if later == nil {
		later = &Target{Family: earlier.Family}
	}
	return &pair{in: in, name: name, before: newSide(earlier, in.Before), after: newSide(later, in.After)}
}

// A match is one object at the base and now. The side that lacks it has a nil Object.
type match struct{ before, after engine.Admitted }

// latest returns the object as it is now, or else as it was.
func (m match) latest() *manifest.Object {
	if m.after.Object != nil {
		return m.after.Object
	}
	return m.before.Object
}

func (m match) fate() finding.Fate {
	switch {
	case m.before.Object == nil:
		return finding.Added
	case m.after.Object == nil:
		return finding.Removed
	}
	return finding.Changed
}

func (p *pair) compare() result {
	var r result
	sight := p.sight()
	for _, m := range p.matches() {
		if sight.withholds(m) {
			r.withheld = append(r.withheld, m.latest().Label())
		} else if c := p.changeOf(m); c.Diff != "" || c.hidden > 0 {
			r.changes = append(r.changes, c)
		}
	}
	r.unseen = sight.unseen()
	return r
}

// matches returns the objects that may differ.
func (p *pair) matches() []match {
	earlier, later := withoutLeftovers(p.before.Objects, p.after), withoutLeftovers(p.after.Objects, p.before)
	edited, gone, added := matchBy(exactIdentity, earlier, later)
	renamed, gone, added := matchBy(identityWithoutHash, gone, added)
	matches := slices.Concat(edited, renamed)
	for _, o := range gone {
		if !p.after.isRegroupedWith(p.before, o) {
			matches = append(matches, match{before: o})
		}
	}
	for _, o := range added {
		if !p.before.isRegroupedWith(p.after, o) {
			matches = append(matches, match{after: o})
		}
	}
	return matches
}

func exactIdentity(o engine.Admitted) manifest.Identity { return o.Identity() }

func identityWithoutHash(o engine.Admitted) manifest.Identity {
	return manifest.Identity{Type: o.Type(), Namespace: o.Namespace, Name: stemOf(o.Object)}
}

// matchBy pairs the objects that have one key, in order. It returns the pairs that are not identical, and the objects
// that are left on each side.
func matchBy(keyOf func(engine.Admitted) manifest.Identity, earlier, later []engine.Admitted) (matches []match, gone, added []engine.Admitted) {
	waiting := make(map[manifest.Identity][]int, len(earlier))
	for i, o := range earlier {
		key := keyOf(o)
		waiting[key] = append(waiting[key], i)
	}
	isMatched := make([]bool, len(earlier))
	for _, o := range later {
		key := keyOf(o)
		// Objects that have only a generateName share their identity.
		candidates := waiting[key]
		k := slices.IndexFunc(candidates, func(i int) bool { return !isMatched[i] && (o.Name != "" || earlier[i].Label() == o.Label()) })
		if k < 0 {
			added = append(added, o)
			continue
		}
		isMatched[candidates[k]] = true
		if was := earlier[candidates[k]]; !was.IsIdentical(o) {
			matches = append(matches, match{was, o})
		}
	}
	for i, o := range earlier {
		if !isMatched[i] {
			gone = append(gone, o)
		}
	}
	return matches, gone, added
}

// withoutLeftovers drops the objects of the files that a build reads on the other side and not on this one. A file that
// is taken out of a kustomization is still audited, but no longer deployed.
func withoutLeftovers(objects []engine.Admitted, other *side) []engine.Admitted {
	if !slices.ContainsFunc(objects, func(o engine.Admitted) bool { return o.MayBePatch }) {
		return objects
	}
	looseFiles, builtFiles, builtNames := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, t := range other.relatives {
		for _, o := range t.Objects {
			if file := o.Origin.Start().File; o.MayBePatch {
				looseFiles[file] = true
			} else {
				builtFiles[file] = true
				builtNames[o.Kind+"/"+o.Name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o engine.Admitted) bool {
		if !o.MayBePatch {
			return false
		}
		file := o.Origin.Start().File
		// A patch is the origin of no object, so it is known by the name that it is aimed at.
		return !looseFiles[file] && (builtFiles[file] || builtNames[o.Kind+"/"+o.Name])
	})
}
