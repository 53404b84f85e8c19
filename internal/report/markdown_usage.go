package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// usage gives one row to each namespace and pool: its fullest key, since a summary has no room for the others. A
// waived key gets one too. After a comparison, those that did not move are only counted.
func (m markdownWriter) usage() {
	r := clustersOf(m.report)
	row := func(target, name string, u urgency, sums *finding.Reservation) string {
		if u.worst.key == "" {
			return "| " + markdown(inTarget(r, target, name)) + " | | | |\n"
		}
		var rows strings.Builder
		for i, g := range append([]gauge{u.worst}, u.waived...) {
			if i == 0 || g != u.worst {
				fmt.Fprintf(&rows, "| %s | %s | `%s` | %s %s |\n", markdown(inTarget(r, target, name)), markdown(g.key),
					g.bar(), g.tone().emoji(), markdown(withAssumed(joinSet(", ", g.reading(), g.detail()), sums)))
			}
		}
		return rows.String()
	}
	const columns = " | Fullest key | Usage | |\n|---|---|---|---|\n"
	limited, open := rankNamespaces(r)
	_, pools := tenantTree(r)
	var still unmoved
	if r.Comparison != nil {
		places := moved(r)
		limited = slices.DeleteFunc(limited, func(n namespace) bool { return still.takes(places[place{n.Target, n.Namespace}], n.urgency) })
		still.namespaces = still.all
		pools = slices.DeleteFunc(pools, func(p *tenant) bool { return still.takes(places[place{p.Target, p.Namespace}], p.urgency) })
	}
	limited, rest := head(limited, markdownRows)
	m.section("### Quotas\n\n| Namespace"+columns, markdownTableBytes, len(limited), rest, "namespace", func(i int) string {
		n := limited[i]
		if n.selectsNothing() { // its empty bar would read as room to spare
			return "| " + markdown(inTarget(r, n.Target, n.Namespace)) + " | | | " + markdown(n.quotaLabel(&n.Quotas[0])) + " |\n"
		}
		return row(n.Target, n.Namespace, n.urgency, n.Reservation)
	})
	pools, rest = head(pools, markdownRows)
	m.section("### Tenant pools\n\n| Pool"+columns, markdownTableBytes, len(pools), rest, "pool", func(i int) string {
		return row(pools[i].Target, pools[i].Namespace, pools[i].urgency, &finding.Reservation{})
	})
	if r.Comparison != nil {
		fmt.Fprint(m.w, still)
		return // sums that did not move and that nothing limits are no news to a reviewer
	}
	open, waiting := withoutUnfetched(slices.DeleteFunc(unselected(open), func(n namespace) bool { return reserves(n.Reservation) == "" }))
	open, rest = head(open, markdownRows)
	m.section("### Namespaces without a quota\n\n| Namespace | Reserves |\n|---|---|\n", markdownTableBytes, len(open), rest, "namespace", func(i int) string {
		return "| " + markdown(inTarget(r, open[i].Target, open[i].Namespace)) + " | " +
			markdown(withAssumed(reserves(open[i].Reservation), open[i].Reservation)) + " |\n"
	})
	if len(waiting) > 0 {
		fmt.Fprintf(m.w, "Unknown until remotes are fetched: %s.\n\n", markdown(names(waiting, markdownRows)))
	}
}

// unmoved counts the rows that a comparison leaves out of the tables. Those that are no namespaces are pools.
type unmoved struct{ all, namespaces, over int }

// takes counts a row unless it moved, and reports whether it did so.
func (u *unmoved) takes(hasMoved bool, row urgency) bool {
	if hasMoved {
		return false
	}
	u.all++
	if row.tone == bad {
		u.over++
	}
	return true
}

// String returns a paragraph, or nothing if all moved.
func (u unmoved) String() string {
	var parts []string
	if u.namespaces > 0 {
		parts = append(parts, count(u.namespaces, "namespace")+" with a quota")
	}
	if pools := u.all - u.namespaces; pools > 0 {
		parts = append(parts, count(pools, "tenant pool"))
	}
	if len(parts) == 0 {
		return ""
	}
	text := strings.Join(parts, " and ") + " did not move"
	if u.over > 0 {
		text += fmt.Sprintf(" (%d over the limit)", u.over)
	}
	return text + ".\n\n"
}
