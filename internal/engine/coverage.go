package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// deployers counts by kind the objects that deploy others: those of a type under "deployer" in rego/kinds.yaml, and any
// other that was followed.
func (r *run) deployers() []finding.Deployers {
	rows := deployerRows{}
	reasons := map[string]string{}
	for _, gap := range r.target.Input.Gaps {
		if gap.Reason != manifest.GapSecrets {
			reasons[gap.Resource] = gap.Reason
		}
	}
	// An Application counts in the cluster that it is on, and has its gaps in the one that it deploys to.
	for _, o := range r.target.Input.Owners {
		if reason := reasons[o.Label()]; reason != "" {
			rows.markUnseen(o, reason)
		}
	}
	for _, o := range slices.Concat(r.deployersHere(), r.target.Input.OwnersAway) {
		rows.count(o, reasons[o.Label()])
	}
	var sorted []finding.Deployers
	for _, kind := range slices.Sorted(maps.Keys(rows)) {
		sorted = append(sorted, *rows[kind])
	}
	return sorted
}

// deployersHere returns the objects of the cluster that were followed, or are of a type to follow.
func (r *run) deployersHere() []*manifest.Object {
	var deployers []*manifest.Object
	inv := r.env.Inventory
	for _, typ := range inv.Types() {
		deploys := r.engine.library.matches([]string{"deployer"}, typ)
		for _, o := range inv.OfType(typ) {
			if o.Followed || deploys && isToFollow(o) {
				deployers = append(deployers, o)
			}
		}
	}
	return deployers
}

// deployerRows are by kind.
type deployerRows map[string]*finding.Deployers

func (rows deployerRows) of(o *manifest.Object) *finding.Deployers {
	if rows[o.Kind] == nil {
		rows[o.Kind] = &finding.Deployers{Kind: o.Kind}
	}
	return rows[o.Kind]
}

// count takes the reason of the object's gap, if it has one.
func (rows deployerRows) count(o *manifest.Object, reason string) {
	if o.Followed {
		rows.of(o).Followed++
	} else {
		rows.of(o).NotFollowed++
	}
	if o.Tried && (reason != "" || !o.Followed) {
		rows.markUnseen(o, cmp.Or(reason, manifest.GapNotFollowed))
	}
}

func (rows deployerRows) markUnseen(o *manifest.Object, reason string) {
	row := rows.of(o)
	if row.Unseen == nil {
		row.Unseen = map[string]string{}
	}
	row.Unseen[o.Label()] = reason
}

// isToFollow leaves out what is only context, and the HelmRelease of a Cozystack application, which counts by its declaration.
func isToFollow(o *manifest.Object) bool {
	return !isContext(o) && inventory.Applied(o) && manifest.CozystackKind(o) == ""
}

// uncounted returns the gaps that no namespace's row shows.
func (r *run) uncounted() []finding.Uncounted {
	rows := r.results.tables.Reservations
	hasRow := map[string]bool{"": len(rows) > 0}
	for i := range rows {
		hasRow[rows[i].Namespace] = true
	}
	var uncounted []finding.Uncounted
	for _, gap := range r.results.gaps {
		if !hasRow[gap.Namespace] && gap.Reason != manifest.GapSecrets {
			uncounted = append(uncounted, finding.Uncounted{Gap: gap})
		}
	}
	for _, gap := range r.unplaced {
		uncounted = append(uncounted, finding.Uncounted{Gap: gap})
	}
	return uncounted
}
