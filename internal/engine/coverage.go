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
	byKind := map[string]finding.Deployers{}
	inv := r.env.Inventory
	reasons := map[string]string{}
	for _, gap := range r.target.Input.Gaps {
		if gap.Reason != manifest.GapSecrets {
			reasons[gap.Resource] = gap.Reason
		}
	}
	for _, typ := range inv.Types() {
		deploys := r.engine.library.matches([]string{"deployer"}, typ)
		for _, o := range inv.OfType(typ) {
			row := byKind[o.Kind]
			switch {
			case o.Followed:
				row.Followed++
			case deploys && isToFollow(o):
				row.NotFollowed++
			default:
				continue
			}
			if reason := reasons[o.Label()]; o.Tried && (reason != "" || !o.Followed) {
				if row.Unseen == nil {
					row.Unseen = map[string]string{}
				}
				row.Unseen[o.Label()] = cmp.Or(reason, manifest.GapNotFollowed)
			}
			row.Kind = o.Kind
			byKind[o.Kind] = row
		}
	}
	var rows []finding.Deployers
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		rows = append(rows, byKind[kind])
	}
	return rows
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
