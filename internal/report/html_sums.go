package report

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// htmlKeys is how many keys a table of contributors has columns for, unless more are exceeded, and htmlContributors how
// many rows.
const (
	htmlKeys         = 6
	htmlContributors = 200
)

// A pageHead is the line that stands for a namespace, pool or owner.
type pageHead struct {
	// Target stands before Name where the reader could not tell it. Names and Targets are for the script.
	Target, Name, Names, Targets string
	// Parent is the entry above this one in its tree, and Depth the number of those.
	Parent  string
	Depth   int
	Reading string
	Tone    tone
	Bar     template.HTML
	sortKeys
}

// sortKeys are what the reader can sort by. The largest comes first.
type sortKeys struct {
	fullness, cpu, memory float64
	// tree and urgency are places in those orders, counted from the end.
	tree, urgency int
}

// Order returns the keys as attributes for the script.
func (k sortKeys) Order() template.HTMLAttr {
	return template.HTMLAttr(fmt.Sprintf(`data-fullness="%.6g" data-cpu="%.6g" data-memory="%.6g" data-tree="%d" data-urgency="%d"`,
		min(k.fullness, math.MaxFloat32), k.cpu, k.memory, k.tree, k.urgency))
}

// size sets the cpu and memory, whether pods request them or applications reserve them.
func (k *sortKeys) size(total finding.Amounts) {
	k.cpu += rough(total["requests.cpu"]) + rough(total["cpu"])
	k.memory += rough(total["requests.memory"]) + rough(total["memory"])
}

func (h *pageHead) name(r *finding.Report, target, name string) {
	h.Target = short(strings.TrimSpace(inTarget(r, target, "")))
	h.Name = short(name)
	h.Names = tabbed(name)
	h.Targets = targetList(r, target)
}

// A pageSum is a namespace, a tenant pool or a node pool.
type pageSum struct {
	pageHead
	Open         bool
	Groups       []pageGauges
	Notes        []string
	Keys         []string
	Contributors listing[template.HTML]
	GapsTitle    string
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

// A strain is how hard a gauge presses on its limit.
type strain struct {
	gauge
	isOver bool
	// share is the pressure of the gauge.
	share float64
}

// compareStrains puts the hardest first.
func compareStrains(a, b strain) int {
	switch {
	case a.isOver == b.isOver:
		return cmp.Compare(b.share, a.share)
	case a.isOver:
		return -1
	}
	return 1
}

// strainsOf returns those of gauges that have a limit, the hardest first.
func strainsOf(gauges []gauge) []strain {
	strains := make([]strain, len(gauges))
	for i, g := range gauges {
		strains[i] = strain{g, compareAmounts(g.used, g.limit) > 0, g.pressure()}
	}
	slices.SortStableFunc(strains, compareStrains)
	return strains
}

// hardest returns the first strain, or one that comes after any other.
func hardest(strains []strain) strain {
	if len(strains) == 0 {
		return strain{share: -1}
	}
	return strains[0]
}

// startsOpen unfolds all of a few entries. Of more, it unfolds the most urgent, and the next ones if they exceed a limit.
func startsOpen(rank, entries int, strains []strain) bool {
	return entries <= htmlOpen || rank == 0 || rank < htmlOpen && hardest(strains).share > 1
}

// sumUp lets the hardest strain speak for the entry.
func (h *pageHead) sumUp(strains []strain) {
	if len(strains) == 0 {
		return
	}
	g := strains[0].gauge
	h.Tone = g.tone()
	text := g.key + " " + g.reading()
	marks := gauge{limit: g.limit, incomplete: g.incomplete}
	if g.inCluster != "" {
		text += ", " + g.liveUse()
	}
	if g.isOverAtCeiling() {
		text += ", ceiling " + g.figure(g.ceiling) + g.share(g.ceiling)
		marks.ceiling = g.ceiling
	}
	if g.waiver != nil {
		text += ", waived"
	}
	h.Reading = sentence(text)
	h.Bar = drawBar(marks, max(rough(g.used), rough(g.limit), rough(marks.ceiling)), []segment{{class: string(h.Tone), size: rough(g.used)}})
	for _, s := range strains {
		h.fullness = max(h.fullness, fullness(s.used, s.limit))
	}
}

// byStrain ranks contributors by what they add to the hardest strain, then to the next, and last to what has no limit.
func byStrain(contributors []*finding.Contributor, strains []strain, unlimited []gauge) []*finding.Contributor {
	ranked := slices.Clone(contributors)
	rankContributors(ranked, unlimited)
	amounts := make(map[*finding.Contributor][]float64, len(ranked))
	for _, c := range ranked {
		for _, s := range strains {
			amounts[c] = append(amounts[c], rough(c.Total[s.key]))
		}
	}
	slices.SortStableFunc(ranked, func(a, b *finding.Contributor) int { return slices.Compare(amounts[b], amounts[a]) })
	return ranked
}

// columnsOf returns the keys to which any contributor adds: all that are exceeded, and as many others as there is room for.
// The key that ranks the contributors comes first, and the others in their usual order.
func columnsOf(ranked []*finding.Contributor, strains []strain, unlimited []gauge) []string {
	var keys []string
	add := func(key string, isExceeded bool) {
		isUsed := slices.ContainsFunc(ranked, func(c *finding.Contributor) bool { return nonZero(key, c.Total[key]) })
		if isUsed && !slices.Contains(keys, key) && (isExceeded || len(keys) < htmlKeys) {
			keys = append(keys, key)
		}
	}
	for _, s := range strains {
		add(s.key, s.share > 1)
	}
	if len(keys) > 0 {
		slices.SortFunc(keys[1:], compareKeys)
	}
	for _, g := range unlimited {
		add(g.key, false)
	}
	return keys
}

// list fills in the contributors and the gaps. The page has siblings such entries to share its rows among.
func (p *pageSum) list(ranked []*finding.Contributor, keys []string, gaps []manifest.Gap, siblings int) {
	rows := min(max(htmlRows/siblings, colours), htmlContributors)
	p.Keys = shortAll(keys)
	p.Contributors = listOf(ranked, rows, func(i int, c *finding.Contributor) template.HTML { return contributorRow(i, c, keys) })
	p.Gaps = listOf(gaps, rows, func(_ int, gap manifest.Gap) pagePlace {
		return pagePlace{Label: sentence(gapText(gap)), Where: short(fileLine(gap.Location))}
	})
}

// contributorRow, like drawBar, is too frequent for the template.
func contributorRow(rank int, c *finding.Contributor, keys []string) template.HTML {
	text := func(s string) string { return html.EscapeString(short(s)) }
	var b strings.Builder
	b.WriteString(`<tr><td><i class="swatch ` + colourOf(rank) + `"></i>` + text(c.Resource))
	if c.Pods != nil {
		fmt.Fprintf(&b, " <small>×%d</small>", c.Pods.Total)
	}
	b.WriteString(` <span class="where">` + text(fileLine(c.Location)) + "</span> ")
	for _, key := range keys {
		if !nonZero(key, c.Total[key]) {
			b.WriteString("<td>")
			continue
		}
		b.WriteString(`<td data-label="` + text(key) + `">` + text(figure(key, c.Total[key])) + " ")
		if nonZero(key, c.Sidecars[key]) {
			b.WriteString("<small>sidecars " + text(figure(key, c.Sidecars[key])) + "/pod</small> ")
		}
	}
	return template.HTML(b.String())
}

func anyContributor(*finding.Contributor) bool { return true }
