package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

const barCells = 20

// bar draws a gauge: solid for the sum, shaded for carve-outs and for the way to the ceiling. What is left of an
// incomplete sum is not known to be free, and is drawn as question marks.
func (g gauge) bar() string {
	length := func(amount string) int {
		share := min(fullness(amount, g.limit), 1)
		switch {
		case share == 1:
			return barCells
		case share > 0:
			return min(max(int(math.Round(share*barCells)), 1), barCells-1)
		}
		return 0
	}
	solid, shaded := length(g.used), length(g.ceiling)
	if g.carved != "" {
		solid, shaded = length(g.reserved), solid
	}
	shaded = max(shaded, solid)
	free := "·"
	if g.incomplete {
		free = "?"
	}
	return strings.Repeat("█", solid) + strings.Repeat("▒", shaded-solid) + strings.Repeat(free, barCells-shaded)
}

func (t textWriter) gauges(indent string, gauges []gauge) {
	rows := make([][]cell, len(gauges))
	for i, g := range gauges {
		shade := g.tone()
		reading := cell{text: g.reading()}
		if shade == bad {
			reading = cell{text: g.reading() + ", over", style: bad.style()}
		}
		rows[i] = []cell{{text: g.key}, {text: g.bar(), style: shade.style()}, reading, {text: g.detail(), style: dim}}
	}
	t.table(indent, rows)
}

// A telling is a reason as it is given once: for each target if it is about an object there, and otherwise for all.
type telling struct {
	manifest.Gap
	target string
}

func tellingOf(target string, gap manifest.Gap) telling {
	if gap.Resource == "" || isNotFetched(gap) {
		target = ""
	}
	return telling{gap, target}
}

func isNotFetched(gap manifest.Gap) bool { return gap.Reason == manifest.GapNotFetched }

// gaps says why a sum is incomplete. Without -v, a reason that holds for several sums is given under the first alone, and
// several missing remotes are one reason.
func (t textWriter) gaps(indent, lead, target string, gaps []manifest.Gap) {
	gaps = slices.DeleteFunc(slices.Clone(gaps), func(gap manifest.Gap) bool { return t.told[tellingOf(target, gap)] })
	if others := slices.DeleteFunc(slices.Clone(gaps), isNotFetched); len(gaps)-len(others) > 1 && !t.opts.Verbose {
		t.line(indent, t.paint(doubt.style(), lead), " ", count(len(gaps)-len(others), "remote"), " are not fetched")
		gaps = others
	}
	gaps, rest := head(gaps, t.limit(textSubrows))
	for _, gap := range gaps {
		t.told[tellingOf(target, gap)] = !t.opts.Verbose
		t.line(indent, t.paint(doubt.style(), lead), " ", sentence(gapText(gap)), "  ", t.paint(dim, short(fileLine(gap.Location))))
	}
	t.omitted(indent, rest, "reason", verboseTrail)
}

func (t textWriter) assumed(indent string, n namespace) {
	if sizes := assumedSizes(n.Reservation); sizes != "" {
		t.line(indent, t.paint(doubt.style(), "assumed:"), " ", sentence(sizes))
	}
}

func (t textWriter) namespaces() {
	limited, open := rankNamespaces(t.report)
	t.quotas(limited)
	if t.opts.Verbose {
		t.sums(slices.DeleteFunc(slices.Concat(limited, open), func(n namespace) bool { return n.clusterQuota != nil }))
		return
	}
	// The tenant tree speaks for a namespace in a pool that holds nothing but applications.
	pools := map[place]*finding.Pool{}
	for i := range t.report.Pools {
		for _, name := range t.report.Pools[i].Namespaces {
			pools[place{t.report.Pools[i].Target, name}] = &t.report.Pools[i]
		}
	}
	t.withoutQuota(slices.DeleteFunc(unselected(open), func(n namespace) bool {
		pool := pools[place{n.Target, n.Namespace}]
		return pool != nil && onlyApplications(n.Reservation) && (n.Complete || !pool.Complete) || reserves(n.Reservation) == ""
	}))
}

func onlyApplications(row *finding.Reservation) bool {
	return !slices.ContainsFunc(row.Contributors, func(c finding.Contributor) bool { return !c.Declared })
}

func byName(a, b namespace) int {
	return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Namespace, b.Namespace))
}

func (t textWriter) quotas(ranked []namespace) {
	if len(ranked) == 0 {
		return
	}
	t.heading("Quotas")
	rows := t.sharedNamespaces(ranked)
	shown, _ := head(rows, t.limit(textRows))
	for _, row := range shown {
		n := row.item
		for i := range n.Quotas {
			quota := &n.Quotas[i]
			t.line("  ", t.paint(bold, nameOfShared(t.report, row)), ", ", short(n.quotaLabel(quota)),
				"  ", t.paint(dim, short(fileLine(quota.Location))))
			t.gauges("    ", quotaGauges(n.Reservation, quota))
		}
		t.members("    - ", n)
		t.assumed("    ", n)
		t.gaps("    ", "incomplete:", n.Target, n.Incomplete)
	}
	if rest := unshared(rows[len(shown):]); len(rest) > 0 {
		tones := map[tone]int{}
		for _, n := range rest {
			tones[n.tone]++
		}
		t.omitted("  ", len(rest), "namespace", ": "+toneCounts(tones)+verboseTrail)
	}
	t.line()
}

func toneCounts(tones map[tone]int) string {
	return strings.Join(counted(tally{tones[bad], "over"}, tally{tones[doubt], "at risk or incomplete"},
		tally{tones[good] + tones[neutral], "within limits"}), ", ")
}

func (t textWriter) withoutQuota(ranked []namespace) {
	if len(ranked) == 0 {
		return
	}
	t.heading("Namespaces without a quota")
	ranked, waiting := withoutUnfetched(ranked)
	rows := t.sharedNamespaces(ranked)
	shown, _ := head(rows, textRows)
	slices.SortFunc(shown, func(a, b shared[namespace]) int { return byName(a.item, b.item) })
	width := 0
	for _, row := range shown {
		width = max(width, min(columns(nameOfShared(t.report, row)), maxPadding))
	}
	for _, row := range shown {
		n, name := row.item, nameOfShared(t.report, row)
		t.line("  ", t.paint(bold, name), strings.Repeat(" ", max(0, width-columns(name))+2), sentence(reserves(n.Reservation)))
		t.assumed("    ", n)
		t.gaps("    ", "incomplete:", n.Target, n.Incomplete)
	}
	t.omitted("  ", len(unshared(rows[len(shown):])), "namespace", verboseTrail)
	if len(waiting) > 0 {
		t.line("  ", t.paint(doubt.style(), "unknown until remotes are fetched:"), " ", sentence(names(waiting, textRows)))
	}
	t.line()
}

// withoutUnfetched takes out the namespaces of which nothing is known but that remotes are missing, if there are several,
// and returns their names too, each once.
func withoutUnfetched(ranked []namespace) (rest []namespace, waiting []string) {
	for _, n := range ranked {
		hasOtherReason := slices.ContainsFunc(n.Incomplete, func(gap manifest.Gap) bool { return !isNotFetched(gap) })
		if reserves(n.Reservation) == reservesUnknown && !hasOtherReason {
			waiting = append(waiting, n.Namespace)
		} else {
			rest = append(rest, n)
		}
	}
	if len(waiting) < 2 {
		return ranked, nil
	}
	slices.Sort(waiting)
	return rest, slices.Compact(waiting)
}

// sums writes every figure of every namespace, and every contributor.
func (t textWriter) sums(all []namespace) {
	slices.SortFunc(all, byName)
	for _, n := range all {
		title := "Namespace " + short(inTarget(t.report, n.Target, n.Namespace))
		if !n.Complete {
			title += ", at least"
		}
		t.heading(title)
		rows := [][]cell{cells(dim, "key", "total", "ceiling", "peak", "of which sidecars")}
		for _, key := range keysOf(n.Total, func(key, total string) bool { return nonZero(key, total) || nonZero(key, n.Peak[key]) }) {
			rows = append(rows, cells("", key, n.Total[key], n.Ceiling[key], n.Peak[key], n.Sidecars[key]))
		}
		if listAmounts(n.Sidecars, "", nonZero) == "" {
			for i := range rows {
				rows[i] = rows[i][:4]
			}
		}
		if len(rows) > 1 {
			t.table("  ", rows)
		}
		contributors := contributorsOf(n.Reservation)
		rankContributors(contributors, openGauges(n.Reservation))
		t.contributors("  ", contributors)
		t.assumed("  ", n)
		t.gaps("  ", "incomplete:", n.Target, n.Incomplete)
		t.line()
	}
}

func (t textWriter) contributors(indent string, list []*finding.Contributor) {
	rows := make([][]cell, len(list))
	for i, c := range list {
		amounts := reserves(&finding.Reservation{Complete: true, Total: c.Total})
		if c.Declared || amounts == "" {
			amounts = listAmounts(c.Total, "", nonZero)
		}
		rows[i] = []cell{{text: c.Resource}, {text: cmp.Or(amounts, "nothing")}, {text: fileLine(c.Location), style: dim}}
	}
	t.table(indent, rows)
}

func (t textWriter) tenants() {
	roots, ranked := tenantTree(t.report)
	if len(ranked) == 0 {
		return
	}
	shown := map[*tenant]bool{}
	urgent, _ := head(ranked, t.limit(textRows))
	for _, pool := range urgent {
		for ; pool != nil && !shown[pool]; pool = pool.parent {
			shown[pool] = true
		}
	}
	t.heading("Tenant pools")
	for _, root := range roots {
		if shown[root] {
			t.tenant(root, shown, "  ", "  ")
		}
	}
	tones := map[tone]int{}
	for _, pool := range ranked {
		if !shown[pool] {
			tones[pool.tone]++
		}
	}
	t.omitted("  ", len(ranked)-len(shown), "pool", ": "+toneCounts(tones)+verboseTrail)
	t.line()
}

// tenant writes a pool and the shown pools inside it. lead starts its first line, and indent the others.
func (t textWriter) tenant(pool *tenant, shown map[*tenant]bool, lead, indent string) {
	children := slices.DeleteFunc(slices.Clone(pool.children), func(child *tenant) bool { return !shown[child] })
	body := indent + "  "
	if len(children) > 0 {
		body = indent + "│ "
	}
	var also string
	if others := slices.DeleteFunc(slices.Clone(pool.Namespaces), func(name string) bool { return name == pool.Namespace }); len(others) > 0 {
		also = ", with " + sentence(names(others, t.limit(textSubrows)))
	}
	t.line(lead, t.paint(bold, short(inTarget(t.report, pool.Target, pool.Namespace))), also, "  ", t.paint(dim, short(fileLine(pool.Location))))
	t.gauges(body, pool.gauges)
	largest, rest := head(pool.applications, t.limit(textSubrows))
	t.contributors(body+"- ", largest)
	t.omitted(body+"- ", rest, "application", "")
	t.gaps(body, "not counted:", pool.Target, pool.unevaluated)
	for i, child := range children {
		if i < len(children)-1 {
			t.tenant(child, shown, indent+"├─ ", indent+"│  ")
		} else {
			t.tenant(child, shown, indent+"└─ ", indent+"   ")
		}
	}
}
