package report

import (
	"fmt"
	"html"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

const (
	// colours is how many contributors have a colour of their own in the style sheet. The others share one.
	colours = 6
	// htmlKeys is how many keys a table of contributors has columns for, and htmlContributors how many rows.
	htmlKeys         = 6
	htmlContributors = 200
)

// A pageSum is a namespace or a tenant pool.
type pageSum struct {
	Name, Targets, Reading, GapsTitle string
	Tone                              tone
	Open                              bool
	// Depth is the number of pools around this one.
	Depth        int
	Bar          template.HTML
	Groups       []pageGauges
	Keys         []string
	Contributors listing[template.HTML]
	Gaps         listing[pagePlace]
}

// pageGauges are those of one quota or budget.
type pageGauges struct {
	Title, Where string
	Gauges       []pageGauge
}

type pageGauge struct {
	Key, Reading, Detail string
	Tone                 tone
	Bar                  template.HTML
}

// A segment is one part of a stacked bar.
type segment struct {
	class, title string
	size         float64
}

// drawBar stacks segments on a track that is scale long, and marks the gauge's limit, ceiling and peak. A fleet has
// tens of thousands of bars, which the template would take seconds to write.
func drawBar(g gauge, scale float64, segments []segment) template.HTML {
	var b strings.Builder
	put := func(tag, class, property string, size float64, title string) {
		share := 0.0
		if scale > 0 {
			share = min(size/scale, 1) * 100
		}
		fmt.Fprintf(&b, `<%s class="%s" style="%s:%s%%"`, tag, class, property, trimZeros(strconv.FormatFloat(share, 'f', 1, 64)))
		if title != "" {
			b.WriteString(` title="` + html.EscapeString(short(title)) + `"`)
		}
		b.WriteString("></" + tag + ">")
	}
	class := "bar"
	if g.incomplete {
		class += " incomplete"
	}
	b.WriteString(`<span class="` + class + `" aria-hidden="true">`) // the figures beside it say the same
	for _, s := range segments {
		if s.size > 0 {
			put("i", s.class, "width", s.size, s.title)
		}
	}
	if rough(g.peak) > max(rough(g.ceiling), rough(g.used)) {
		put("b", "peak", "left", rough(g.peak), "peak "+g.peak)
	}
	if rough(g.ceiling) > rough(g.used) {
		put("b", "ceiling", "left", rough(g.ceiling), "ceiling "+g.ceiling)
	}
	if g.limit != "" {
		put("b", "limit", "left", rough(g.limit), "")
	}
	b.WriteString("</span>")
	return template.HTML(b.String())
}

func colourOf(rank int) string {
	if rank < colours {
		return "c" + strconv.Itoa(rank)
	}
	return "others"
}

// stack splits a gauge's sum among ranked contributors, with their sidecars taken out and shown together. counts says
// which of them the gauge holds.
func stack(g gauge, ranked []*finding.Contributor, counts func(*finding.Contributor) bool) []segment {
	var segments []segment
	sidecars := segment{class: "sidecar", title: "sidecars"}
	carved := segment{class: "carved", title: "carved out", size: rough(g.carved)}
	rest := rough(g.used) - carved.size
	for i, c := range ranked {
		if !counts(c) {
			continue
		}
		var injected float64
		if c.Pods != nil {
			injected = rough(c.Sidecars[g.key]) * float64(c.Pods.Total)
		}
		sidecars.size += injected
		rest -= injected
		if i < colours {
			own := segment{colourOf(i), c.Resource, rough(c.Total[g.key]) - injected}
			segments = append(segments, own)
			rest -= own.size
		}
	}
	if rest > rough(g.used)*1e-9 { // not merely what floating point left over
		segments = append(segments, segment{class: "others", size: rest})
	}
	return append(segments, sidecars, carved)
}

func newPageGauges(title, where string, gauges []gauge, segments func(gauge) []segment) pageGauges {
	group := pageGauges{Title: sentence(title), Where: short(where)}
	for _, g := range gauges {
		entry := pageGauge{Key: short(g.key), Reading: short(g.reading()), Detail: short(g.detail()), Tone: neutral}
		if g.limit != "" {
			entry.Tone = g.tone()
		}
		entry.Bar = drawBar(g, max(rough(g.used), rough(g.limit), rough(g.ceiling), rough(g.peak)), segments(g))
		group.Gauges = append(group.Gauges, entry)
	}
	return group
}

// newPageSum fills in what namespaces and pools have in common. The page has siblings such entries to share its rows among.
func newPageSum(u urgency, gauges []gauge, ranked []*finding.Contributor, gaps []manifest.Gap, siblings int) pageSum {
	entry := pageSum{Tone: u.tone}
	if g := u.worst; g.key != "" {
		entry.Reading = short(g.key + " " + g.reading())
		entry.Bar = drawBar(gauge{limit: g.limit, incomplete: g.incomplete}, max(rough(g.used), rough(g.limit)),
			[]segment{{class: string(u.tone), size: rough(g.used)}})
	}
	var keys []string
	for _, g := range gauges {
		used := slices.ContainsFunc(ranked, func(c *finding.Contributor) bool { return nonZero(g.key, c.Total[g.key]) })
		if used && len(keys) < htmlKeys && !slices.Contains(keys, g.key) {
			keys = append(keys, g.key)
		}
	}
	entry.Keys = shortAll(keys)
	rows := min(max(htmlRows/siblings, colours), htmlContributors)
	entry.Contributors = listOf(ranked, rows, func(i int, c *finding.Contributor) template.HTML { return contributorRow(i, c, keys) })
	entry.Gaps = listOf(gaps, rows, func(_ int, gap manifest.Gap) pagePlace {
		return pagePlace{Label: sentence(gapText(gap)), Where: short(fileLine(gap.Location))}
	})
	return entry
}

// contributorRow, like drawBar, is too frequent for the template.
func contributorRow(rank int, c *finding.Contributor, keys []string) template.HTML {
	text := func(s string) string { return html.EscapeString(short(s)) }
	var b strings.Builder
	b.WriteString(`<tr><td><i class="swatch ` + colourOf(rank) + `"></i>` + text(c.Resource))
	if c.Pods != nil {
		fmt.Fprintf(&b, " <small>×%d</small>", c.Pods.Total)
	}
	for _, key := range keys {
		b.WriteString("<td>")
		if nonZero(key, c.Total[key]) {
			b.WriteString(text(figure(key, c.Total[key])))
		}
		if nonZero(key, c.Sidecars[key]) {
			b.WriteString(" <small>sidecars " + text(figure(key, c.Sidecars[key])) + "/pod</small>")
		}
	}
	b.WriteString("<td>" + text(fileLine(c.Location)))
	return template.HTML(b.String())
}

func pageNamespaces(r *finding.Report) listing[pageSum] {
	limited, open := rankNamespaces(r)
	all := slices.Concat(limited, open)
	return listOf(all, htmlEntries, func(i int, n namespace) pageSum {
		var gauges []gauge
		byQuota := make([][]gauge, len(n.Quotas))
		for j := range n.Quotas {
			byQuota[j] = quotaGauges(n.Reservation, &n.Quotas[j])
			gauges = append(gauges, byQuota[j]...)
		}
		unlimited := slices.DeleteFunc(openGauges(n.Reservation), func(g gauge) bool {
			return slices.ContainsFunc(gauges, func(other gauge) bool { return other.key == g.key && other.used == g.used })
		})
		gauges = append(gauges, unlimited...)
		ranked := contributorsOf(n.Reservation)
		rankContributors(ranked, gauges)

		entry := newPageSum(n.urgency, gauges, ranked, n.Incomplete, len(all))
		entry.Name, entry.Targets = short(inTarget(r, n.Target, n.Namespace)), targetList(r, n.Target)
		entry.Open, entry.GapsTitle = i < htmlOpen && len(gauges) > 0, "Why the sums are incomplete"
		if entry.Reading == "" {
			entry.Reading = sentence(reserves(n.Reservation))
		}
		entry.Reading = sentence(withAssumed(entry.Reading, n.Reservation))
		for j := range n.Quotas {
			quota := &n.Quotas[j]
			// The report does not say which pods a scope selects, so a scoped quota's bar is not split.
			counts := func(c *finding.Contributor) bool { return len(quota.Scopes) == 0 && !c.Declared }
			entry.Groups = append(entry.Groups, newPageGauges(n.quotaLabel(quota), fileLine(quota.Location), byQuota[j],
				func(g gauge) []segment { return stack(g, ranked, counts) }))
		}
		if len(unlimited) > 0 {
			title := "no quota"
			if n.selected {
				title = "no quota of its own, but a cluster quota selects it"
			}
			entry.Groups = append(entry.Groups, newPageGauges(title, "", unlimited,
				func(g gauge) []segment { return stack(g, ranked, anyContributor) }))
		}
		return entry
	})
}

func anyContributor(*finding.Contributor) bool { return true }

// pagePools lists the tenant tree from the top down, and the most urgent of a pool's children first.
func pagePools(r *finding.Report) listing[pageSum] {
	roots, ranked := tenantTree(r)
	var inOrder []*tenant
	depths := map[*tenant]int{}
	var visit func(pools []*tenant, depth int)
	visit = func(pools []*tenant, depth int) {
		slices.SortStableFunc(pools, func(a, b *tenant) int { return a.before(b.urgency) })
		for _, pool := range pools {
			inOrder, depths[pool] = append(inOrder, pool), depth
			visit(pool.children, depth+1)
		}
	}
	visit(roots, 0)
	urgent, _ := head(ranked, htmlOpen)
	return listOf(inOrder, htmlEntries, func(_ int, pool *tenant) pageSum {
		entry := newPageSum(pool.urgency, pool.gauges, pool.applications, pool.unevaluated, len(inOrder))
		entry.Name, entry.Targets = short(inTarget(r, pool.Target, pool.Namespace)), targetList(r, pool.Target)
		entry.Open, entry.Depth, entry.GapsTitle = slices.Contains(urgent, pool), depths[pool], "Not counted"
		entry.Groups = []pageGauges{newPageGauges("budget for "+names(pool.Namespaces, textRows), fileLine(pool.Location), pool.gauges,
			func(g gauge) []segment { return stack(g, pool.applications, anyContributor) })}
		return entry
	})
}
