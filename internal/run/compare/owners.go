package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Owners is a set of the labels of objects that deploy others.
type Owners map[string]bool

// NewlyUnseen returns the owners of which less is seen for a target than for its counterpart: they now fail, are not
// fetched or followed, lack values, or may be in a file that can no longer be read.
func NewlyUnseen(before State, counterpart string, after State, target string) Owners {
	earlierHome, _ := before.HomeOf(counterpart)
	home, _ := after.HomeOf(target)
	if earlierHome != "" && home == "" && after.Counterparts[target] == earlierHome {
		home = target // The counterpart has no target of its own any more.
	}
	was := unseenFor(before.Report, counterpart, earlierHome)
	owners := Owners{}
	for label, reason := range unseenFor(after.Report, target, home) {
		if was[label] != reason {
			owners[label] = true
		}
	}
	if earlierHome == "" || before.Objects == nil {
		return owners
	}
	// Most of the owners at home deploy to other clusters.
	deployers := deployersAmong(before.Objects[counterpart])
	own := unseenFor(after.Report, target, "")
	maps.DeleteFunc(owners, func(label string, _ bool) bool { return !deployers[label] && own[label] == "" })
	if after.Lost[home] {
		for _, o := range slices.Concat(after.Objects[home], after.Objects[target]) {
			delete(deployers, o.Label())
		}
		maps.Copy(owners, deployers)
	}
	return owners
}

// unseenFor also takes those of the target's home. A cluster without an entry has one whose name starts its own.
func unseenFor(r *finding.Report, target, home string) map[string]string {
	unseen, own := map[string]string{}, map[string]string{}
	for _, row := range r.Deployers {
		switch {
		case row.Target == target:
			maps.Copy(own, row.Unseen)
		case row.Target == home || r.Entries[target] == "" && strings.HasPrefix(target, row.Target+":") && !r.IsUndeployed(target):
			maps.Copy(unseen, row.Unseen)
		}
	}
	maps.Copy(unseen, own)
	return unseen
}

func deployersAmong(objects []*manifest.Object) Owners {
	owners := Owners{}
	met := map[*manifest.Object]bool{}
	for _, o := range objects {
		for owner := o.RootCreator().Derivation.Parent; owner != nil && !met[owner]; owner = owner.Derivation.Parent {
			met[owner] = true
			owners[owner.Label()] = true
		}
	}
	return owners
}

// Deploy reports whether one of the owners deploys an object, at any level.
func (owners Owners) Deploy(o *manifest.Object) bool {
	return len(owners) > 0 && slices.ContainsFunc(o.Deployers(), func(owner *manifest.Object) bool { return owners[owner.Label()] })
}

// mayHide reports whether an earlier finding may be gone only because less is seen of the owners.
func (owners Owners) mayHide(f *finding.Finding) bool {
	switch {
	case len(owners) == 0:
		return false
	// It is raised only while nothing that is unseen could hold what is missing.
	case f.Rule == "flux/missing-reference":
		return true
	case (strings.HasPrefix(f.Rule, "flux/") || strings.HasPrefix(f.Rule, "argocd/")) && f.Resource != nil && owners[f.Resource.String()]:
		return true
	}
	return slices.ContainsFunc(f.Related, func(place manifest.Related) bool { return owners[place.Owner] })
}

// lostDeployed reports whether something is gone from a namespace because of an owner that is now unseen. That may have
// marked another namespace.
func (p *pair) lostDeployed(namespace string) bool {
	if len(p.unseen) == 0 {
		return false
	}
	isGone := func(label string) bool { return len(p.after.labelled(label)) == 0 }
	if p.before.objects == nil { // A baseline does not say who deployed what.
		return slices.ContainsFunc(p.before.namespace(namespace).Contributors, func(c finding.Contributor) bool { return isGone(c.Resource) })
	}
	return slices.ContainsFunc(p.before.in(namespace), func(o *manifest.Object) bool { return isGone(o.Label()) && p.unseen.Deploy(o) })
}
