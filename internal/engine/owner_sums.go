package engine

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// An ownerSum is the row of an owner while it is added up.
type ownerSum struct {
	finding.Owner
	parent     *ownerSum
	total      map[string]resource.Quantity
	namespaces map[string]bool
}

// ownerTree holds the owners of one target.
type ownerTree struct {
	// owners and objects are by label. Objects of two API groups may share one.
	owners  map[string]*ownerSum
	objects map[string][]*manifest.Object
}

// ownerSums gives each owner the contributors that it deploys, and the gaps that may hide more of them.
func (r *run) ownerSums(rows []finding.Reservation) []finding.Owner {
	tree := r.ownerTree()
	if len(tree.owners) == 0 {
		return nil
	}
	for _, o := range r.env.Inventory.Objects() {
		tree.addObject(o)
	}
	for i := range rows {
		for k := range rows[i].Contributors {
			tree.addContributor(&rows[i].Contributors[k])
		}
	}
	r.markIncomplete(tree, rows)
	var sorted []finding.Owner
	for _, label := range slices.Sorted(maps.Keys(tree.owners)) {
		sorted = append(sorted, tree.owners[label].row())
	}
	return sorted
}

// ownerTree holds the owners that are in the cluster, and those on others that deploy to it or may do so.
func (r *run) ownerTree() ownerTree {
	tree := ownerTree{owners: map[string]*ownerSum{}, objects: map[string][]*manifest.Object{}}
	inv, in := r.env.Inventory, r.target.Input
	for _, o := range inv.Objects() {
		tree.above(o)
	}
	for _, p := range r.problems {
		if p.Owner != nil && !p.Owner.Implied {
			tree.add(p.Owner)
		}
	}
	hasGap := map[string]bool{}
	for _, gap := range in.Gaps {
		hasGap[gap.Resource] = hasGap[gap.Resource] || gap.Reason != manifest.GapSecrets
	}
	ofArgoCD := map[manifest.Identity]bool{}
	for _, o := range in.Owners {
		ofArgoCD[o.Identity()] = true
		if hasGap[o.Label()] {
			tree.add(o)
		}
	}
	// Of an owner on another cluster, only a gap tells that it was not followed.
	for label, sum := range tree.owners {
		sum.Followed = !hasGap[label]
	}
	for _, o := range in.OwnersAway {
		tree.add(o).Followed = o.Followed
	}
	for _, o := range r.deployersHere() {
		// An Application belongs to the cluster that has its objects, problems or gaps.
		isElsewhere := o.Kind == "Application" && ofArgoCD[o.Identity()] && tree.owners[o.Label()] == nil
		if !o.Implied && !isElsewhere {
			tree.add(o).Followed = o.Followed
		}
	}
	return tree
}

// add returns the sum of an owner, and makes one if there is none.
func (t ownerTree) add(o *manifest.Object) *ownerSum {
	label := o.Label()
	if known := t.owners[label]; known != nil {
		return known
	}
	sum := &ownerSum{total: map[string]resource.Quantity{}, namespaces: map[string]bool{}}
	sum.Owner = finding.Owner{Resource: label, Followed: true, Complete: true, Location: o.Origin.Start()}
	sum.Location.Excerpt = ""
	t.owners[label] = sum
	parent := t.above(o)
	// Two owners may deploy each other.
	if !slices.Contains(parent.chain(), sum) {
		sum.parent = parent
	}
	return sum
}

// above returns the nearest owner that deploys o, or nil. Like ownersOf, it passes over o itself and what nobody wrote.
func (t ownerTree) above(o *manifest.Object) *ownerSum {
	for _, owner := range o.Deployers() {
		if !owner.Implied && owner.Identity() != o.Identity() {
			return t.add(owner)
		}
	}
	return nil
}

// chain returns s, which may be nil, and the owners above it.
func (s *ownerSum) chain() []*ownerSum {
	var chain []*ownerSum
	for ; s != nil; s = s.parent {
		chain = append(chain, s)
	}
	return chain
}

func (t ownerTree) addObject(o *manifest.Object) {
	for _, each := range append([]*manifest.Object{o}, o.Parts...) {
		t.objects[each.Label()] = append(t.objects[each.Label()], o)
	}
	if isContext(o) {
		return
	}
	for _, sum := range t.above(o).chain() {
		sum.Objects++
		if o.Namespace != "" {
			sum.namespaces[o.Namespace] = true
		}
	}
}

// find returns the object that a contributor or a gap names, or nil. Of two with one label, it takes the one that
// starts last before the place.
func (t ownerTree) find(label string, at manifest.Location) *manifest.Object {
	candidates := t.objects[label]
	if len(candidates) == 0 {
		return nil
	}
	if len(candidates) == 1 {
		return candidates[0]
	}
	line := func(o *manifest.Object) int {
		if start := o.Origin.Start(); start.File == at.File && start.Line <= at.Line {
			return start.Line
		}
		return -1
	}
	return slices.MaxFunc(candidates, func(a, b *manifest.Object) int { return cmp.Compare(line(a), line(b)) })
}

func (t ownerTree) addContributor(c *finding.Contributor) {
	o := t.find(c.Resource, c.Location)
	if o == nil {
		return
	}
	chain := t.above(o).chain()
	for key, text := range c.Total {
		amount, err := quantity.ParseAmount(text)
		for _, sum := range chain {
			if err != nil {
				sum.doubt("the " + key + " of " + c.Resource + " cannot be added up")
				continue
			}
			sum.total[key] = quantity.Add(sum.total[key], amount)
		}
	}
}

func (s *ownerSum) row() finding.Owner {
	row := s.Owner
	if s.parent != nil {
		row.Parent = s.parent.Resource
	}
	row.Namespaces = slices.Sorted(maps.Keys(s.namespaces))
	row.Total = make(finding.Amounts, len(s.total))
	for key, amount := range s.total {
		row.Total[key] = quantity.Format(amount)
	}
	return row
}
