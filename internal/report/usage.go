package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A tone says how a figure should strike the reader. Its value is also its class in the HTML report.
type tone string

const (
	neutral tone = "neutral"
	good    tone = "good"
	doubt   tone = "doubt"
	bad     tone = "bad"
)

func (t tone) rank() int { return slices.Index([]tone{neutral, good, doubt, bad}, t) }

// A gauge holds one key's sum against its limit: a quota's, or a tenant pool's budget.
type gauge struct {
	key, used, limit string
	// ceiling and peak are set for a quota; reserved and carved, which add up to used, for a pool.
	ceiling, peak    string
	reserved, carved string
	// inCluster is that of a quota's Usage.
	inCluster  string
	incomplete bool
	waiver     *finding.Waiver
}

func quotaGauges(row *finding.Reservation, quota *finding.Quota) []gauge {
	gauges := make([]gauge, len(quota.Usage))
	for i, u := range quota.Usage {
		gauges[i] = gauge{
			key: u.Key, used: u.Total, limit: u.Hard, ceiling: u.Ceiling, peak: u.Peak, inCluster: u.InCluster,
			incomplete: !row.Complete, waiver: u.Waiver,
		}
	}
	slices.SortStableFunc(gauges, func(a, b gauge) int { return compareKeys(a.key, b.key) })
	return gauges
}

// tone never calls a lower bound good.
func (g gauge) tone() tone {
	switch {
	case compareAmounts(g.used, g.limit) > 0:
		return bad
	case g.incomplete || g.inCluster != "" || compareAmounts(g.ceiling, g.limit) > 0:
		return doubt
	}
	return good
}

func (g gauge) isOverAtCeiling() bool {
	return compareAmounts(g.ceiling, g.limit) > 0 && compareAmounts(g.used, g.limit) <= 0
}

// pressure returns the total, or another figure that alone is over the limit, as a part of the limit.
func (g gauge) pressure() float64 {
	if g.isOverAtCeiling() {
		return max(fullness(g.ceiling, g.limit), fullness(g.inCluster, g.limit))
	}
	return fullness(cmp.Or(g.inCluster, g.used), g.limit)
}

// reading returns "9500m of 8 (119%)".
func (g gauge) reading() string {
	text := atLeast(g.incomplete) + g.figure(g.used)
	if g.limit != "" {
		text += " of " + g.figure(g.limit)
	}
	return text + g.share(g.used)
}

func (g gauge) figure(amount string) string { return figureUnder(g.limit, g.key, amount) }

// share returns " (119%)", or nothing where there is no limit to take a share of.
func (g gauge) share(amount string) string {
	if share := percent(amount, g.limit); share != "" {
		return " (" + share + ")"
	}
	return ""
}

// detail gives what reading leaves out.
func (g gauge) detail() string { return joinSet("; ", g.otherFigures(), g.waived()) }

// waived says why an overrun is accepted, and until when.
func (g gauge) waived() string {
	switch {
	case g.waiver == nil:
		return ""
	case g.waiver.Expires == "":
		return "waived with no expiry: " + g.waiver.Reason
	}
	return "waived until " + g.waiver.Expires + ": " + g.waiver.Reason
}

// otherFigures gives those that differ from the reading.
func (g gauge) otherFigures() string {
	if nonZero(g.key, g.carved) {
		return g.figure(g.reserved) + " reserved + " + g.figure(g.carved) + " carved out"
	}
	var parts []string
	if g.inCluster != "" {
		parts = append(parts, g.liveUse())
	}
	if compareAmounts(g.ceiling, g.used) > 0 {
		parts = append(parts, "ceiling "+g.figure(g.ceiling)+g.share(g.ceiling))
	}
	if compareAmounts(g.peak, cmp.Or(g.ceiling, g.used)) > 0 {
		parts = append(parts, "peak "+g.figure(g.peak)+g.share(g.peak))
	}
	return strings.Join(parts, ", ")
}

func (g gauge) liveUse() string {
	return "in the cluster " + g.figure(g.inCluster) + g.share(g.inCluster)
}

func atLeast(incomplete bool) string {
	if incomplete {
		return "at least "
	}
	return ""
}

// urgency ranks namespaces and pools, so that a format with room for only some shows those that matter.
type urgency struct {
	tone     tone
	fullness float64
	// worst is the gauge that tone and fullness come from.
	worst gauge
	// waived are the gauges with a waiver, the worst among them.
	waived []gauge
}

func (u *urgency) add(gauges []gauge) {
	for _, g := range gauges {
		if g.waiver != nil {
			u.waived = append(u.waived, g)
		}
		if next := (urgency{g.tone(), g.pressure(), g, u.waived}); u.worst.key == "" || next.before(*u) < 0 {
			*u = next
		}
	}
}

// before sorts the most urgent first.
func (u urgency) before(other urgency) int {
	return cmp.Or(cmp.Compare(other.weight(), u.weight()), cmp.Compare(other.fullness, u.fullness), cmp.Compare(other.tone.rank(), u.tone.rank()))
}

// weight is the rank of the tone. A gauge gains none by being incomplete, which in a real repository most are.
func (u urgency) weight() int {
	if u.tone == doubt && u.worst.key != "" {
		return good.rank()
	}
	return u.tone.rank()
}

type namespace struct {
	*finding.Reservation
	urgency
	// clusterQuota is set if this stands for one, and members are then the rows of its namespaces.
	clusterQuota *finding.ClusterQuota
	members      []*finding.Reservation
	// selected says that a cluster quota holds in it.
	selected bool
}

// rankNamespaces returns the cluster quotas and the namespaces with a quota of their own, the most urgent first, and the
// others: incomplete first, then the largest.
func rankNamespaces(r *finding.Report) (limited, open []namespace) {
	all := clusterQuotasAsNamespaces(r)
	selected := selectedPlaces(r)
	for i := range r.Reservations {
		row := &r.Reservations[i]
		all = append(all, namespace{Reservation: row, selected: selected[place{row.Target, row.Namespace}]})
	}
	for _, n := range all {
		n.tone = neutral
		if !n.Complete {
			n.tone = doubt
		}
		for j := range n.Quotas {
			n.add(quotaGauges(n.Reservation, &n.Quotas[j]))
		}
		if len(n.Quotas) > 0 {
			limited = append(limited, n)
			continue
		}
		n.fullness = rough(n.Total["requests.cpu"]) + rough(n.Total["cpu"])
		open = append(open, n)
	}
	for _, list := range [][]namespace{limited, open} {
		slices.SortStableFunc(list, func(a, b namespace) int { return a.before(b.urgency) })
	}
	targetOf := func(n namespace) string { return n.Target }
	return clustersFirst(r, limited, targetOf), clustersFirst(r, open, targetOf)
}

const reservesUnknown = "unknown"

// reserves says in a line what a namespace takes, or nothing if it holds no pods, claims or applications.
func reserves(row *finding.Reservation) string {
	var parts []string
	bound := atLeast(!row.Complete)
	switch pods := row.Total["pods"]; {
	case pods == "1":
		parts = append(parts, bound+"1 pod")
	case nonZero("pods", pods):
		parts = append(parts, bound+pods+" pods")
	}
	for _, group := range []struct{ label, list string }{
		{"requests ", listAmounts(row.Total, "requests.", nonZero)},
		{"limits ", listAmounts(row.Total, "limits.", nonZero)},
		{"applications reserve ", listAmounts(row.Reserved, "", nonZero)},
	} {
		if group.list != "" {
			parts = append(parts, group.label+bound+group.list)
		}
	}
	if len(parts) == 0 && !row.Complete {
		return reservesUnknown
	}
	return strings.Join(parts, "; ")
}

// assumedSizes names the containers that a row counts at an assumed size, or returns "".
func assumedSizes(row *finding.Reservation) string {
	var containers []string
	for i := range row.Contributors {
		if c := &row.Contributors[i]; c.Pods != nil && c.Pods.Peak > 0 {
			containers = append(containers, c.Assumed...)
		}
	}
	if len(containers) == 0 {
		return ""
	}
	slices.Sort(containers)
	return "the size of " + names(slices.Compact(containers), textSubrows)
}

// withAssumed adds that to a line about the row.
func withAssumed(text string, row *finding.Reservation) string {
	if sizes := assumedSizes(row); sizes != "" {
		return text + "; assumed: " + sizes
	}
	return text
}

// quotaLabel follows the namespace's name. A cluster quota's own name stands there, so its label says what it selects.
func (n namespace) quotaLabel(quota *finding.Quota) string {
	label := "quota " + quota.Name
	switch {
	case n.clusterQuota == nil:
	case n.selectsNothing():
		label = "selects no namespace among the inputs"
	default:
		label = "selects " + names(n.clusterQuota.Namespaces, textSubrows)
	}
	if len(quota.Scopes) == 0 {
		return label
	}
	return label + " (" + strings.Join(quota.Scopes, ", ") + ")"
}

// gapText gives a reason why a sum is incomplete, with the object that causes it.
func gapText(gap manifest.Gap) string {
	name := gap.Resource[strings.LastIndex(gap.Resource, "/")+1:]
	if message := cmp.Or(gap.Message, gap.Reason); strings.Contains(message, name) {
		return message
	}
	return gap.Resource + ": " + cmp.Or(gap.Message, gap.Reason)
}

// A place is a namespace of one target.
type place struct{ target, namespace string }

func rowsByPlace(r *finding.Report) map[place]*finding.Reservation {
	rows := make(map[place]*finding.Reservation, len(r.Reservations))
	for i := range r.Reservations {
		rows[place{r.Reservations[i].Target, r.Reservations[i].Namespace}] = &r.Reservations[i]
	}
	return rows
}

// inTarget puts the target before a name, if the report has several to tell apart.
func inTarget(r *finding.Report, target, name string) string {
	if !needsName(r, target) {
		return name
	}
	return "[" + target + "] " + name
}

// openGauges returns a gauge without a limit for each size that a namespace reserves.
func openGauges(row *finding.Reservation) []gauge {
	var gauges []gauge
	for _, key := range keysOf(row.Total, func(key, total string) bool {
		sized := strings.HasPrefix(key, "requests.") || strings.HasPrefix(key, "limits.") || row.Reserved[key] != ""
		return sized && (nonZero(key, total) || nonZero(key, row.Peak[key]))
	}) {
		gauges = append(gauges, gauge{key: key, used: row.Total[key], ceiling: row.Ceiling[key], peak: row.Peak[key], incomplete: !row.Complete})
	}
	return gauges
}

func contributorsOf(row *finding.Reservation) []*finding.Contributor {
	list := make([]*finding.Contributor, len(row.Contributors))
	for i := range list {
		list[i] = &row.Contributors[i]
	}
	return list
}
