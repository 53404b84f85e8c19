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
// fetched or followed, or lack values.
func NewlyUnseen(before *finding.Report, counterpart string, after *finding.Report, target string) Owners {
	was := unseenFor(before, counterpart)
	owners := Owners{}
	for label, reason := range unseenFor(after, target) {
		if was[label] != reason {
			owners[label] = true
		}
	}
	return owners
}

// unseenFor also takes those of the cluster that deploys to the target by a kubeConfig, whose name starts the target's.
func unseenFor(r *finding.Report, target string) map[string]string {
	unseen := map[string]string{}
	for _, row := range r.Deployers {
		if row.Target == target || strings.HasPrefix(target, row.Target+":") && !r.IsUndeployed(target) {
			maps.Copy(unseen, row.Unseen)
		}
	}
	return unseen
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
	case strings.HasPrefix(f.Rule, "flux/") && f.Resource != nil && owners[f.Resource.String()]:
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
