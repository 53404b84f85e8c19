package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// A node pool is drawn like a quota: what its nodes are asked for, against what they can allocate.

func nodePoolName(name string) string { return "node pool " + name }

type nodePool struct {
	*finding.NodePool
	urgency
	gauges []gauge
}

// rankNodePools puts the most urgent first, and those without a node last.
func rankNodePools(r *finding.Report) []nodePool {
	pools := make([]nodePool, len(r.NodePools))
	for i := range pools {
		row := &r.NodePools[i]
		pools[i] = nodePool{NodePool: row, urgency: urgency{tone: neutral}, gauges: nodePoolGauges(row)}
		pools[i].add(pools[i].gauges)
	}
	slices.SortStableFunc(pools, func(a, b nodePool) int { return a.before(b.urgency) })
	return clustersFirst(r, pools, func(p nodePool) string { return p.Target })
}

// nodePoolGauges leaves out what every Node lists and nothing requests, such as huge pages. Idle devices are worth a bar.
func nodePoolGauges(row *finding.NodePool) []gauge {
	var gauges []gauge
	for _, key := range keysOf(row.Allocatable, func(key, allocatable string) bool {
		isAlwaysShown := key == "cpu" || key == "memory" || key == "pods" || strings.Contains(key, "/")
		return nonZero(key, row.Total[key]) || isAlwaysShown && nonZero(key, allocatable)
	}) {
		gauges = append(gauges, gauge{key: key, used: row.Total[key], limit: row.Allocatable[key], incomplete: !row.Complete})
	}
	return gauges
}

// size returns "3 nodes", or "1 node of up to 4".
func (p nodePool) size() string {
	if p.MaxNodes > p.Nodes {
		return fmt.Sprintf("%s of up to %d", count(p.Nodes, "node"), p.MaxNodes)
	}
	return count(p.Nodes, "node")
}

// sharedNodePools joins the pools that read the same in many targets, unless each is to be listed apart.
func sharedNodePools(ranked []nodePool, apart bool) []shared[nodePool] {
	return share(ranked, func(p nodePool) (string, string) {
		if apart {
			return p.Target, fmt.Sprintln(p.Target, p.Name)
		}
		content := []any{p.Name, p.size()}
		for _, g := range p.gauges {
			content = append(content, g.key, g.reading())
		}
		return p.Target, fmt.Sprintln(content...)
	})
}

// verdicts counts the workloads of one target by their status.
type verdicts struct {
	target                      string
	fit, unschedulable, unknown int
}

// rankVerdicts returns those of each target that has nodes, the worst first.
func rankVerdicts(r *finding.Report) []*verdicts {
	var all []*verdicts
	byTarget := map[string]*verdicts{}
	of := func(target string) *verdicts {
		if byTarget[target] == nil {
			byTarget[target] = &verdicts{target: target}
			all = append(all, byTarget[target])
		}
		return byTarget[target]
	}
	for i := range r.NodePools {
		of(r.NodePools[i].Target)
	}
	for i := range r.Placement {
		switch v := of(r.Placement[i].Target); r.Placement[i].Status {
		case finding.Fits:
			v.fit++
		case finding.Unschedulable:
			v.unschedulable++
		default:
			v.unknown++
		}
	}
	slices.SortStableFunc(all, func(a, b *verdicts) int {
		return cmp.Or(cmp.Compare(b.unschedulable, a.unschedulable), cmp.Compare(b.unknown, a.unknown))
	})
	return clustersFirst(r, all, func(v *verdicts) string { return v.target })
}

func (v *verdicts) tone() tone {
	switch {
	case v.unschedulable > 0:
		return bad
	case v.unknown > 0:
		return doubt
	}
	return good
}

// String returns "12 workloads: 10 fit, 1 unschedulable, 1 unknown".
func (v *verdicts) String() string {
	fit := tally{v.fit, "fit"}
	if v.fit == 1 {
		fit.what = "fits"
	}
	parts := counted(fit, tally{v.unschedulable, "unschedulable"}, tally{v.unknown, "unknown"})
	return joinSet(": ", count(v.fit+v.unschedulable+v.unknown, "workload"), strings.Join(parts, ", "))
}

// A verdictLine gives the verdicts of one target, or of many that have the same. Its text is not yet escaped.
type verdictLine struct {
	Text string
	Tone tone
}

// verdictLines returns at most limit lines, and how many targets they leave out.
func verdictLines(r *finding.Report, limit int, apart bool) (lines []verdictLine, omitted int) {
	rows := share(rankVerdicts(r), func(v *verdicts) (string, string) {
		if apart {
			return v.target, v.target
		}
		return v.target, v.String()
	})
	for i, row := range rows {
		if i >= limit {
			omitted += len(row.targets)
			continue
		}
		lines = append(lines, verdictLine{inTarget(r, row.target(), row.item.String()), row.item.tone()})
	}
	return lines, omitted
}

// unplaced returns the workloads that are not known to fit, those that are known not to first.
func unplaced(r *finding.Report) []*finding.Placement {
	var proven, unknown []*finding.Placement
	for i := range r.Placement {
		switch row := &r.Placement[i]; row.Status {
		case finding.Fits:
		case finding.Unschedulable:
			proven = append(proven, row)
		default:
			unknown = append(unknown, row)
		}
	}
	return append(proven, unknown...)
}

const unplacedTitle = "Unplaced workloads"

func unplacedHeader() []string {
	return []string{"status", "workload", "pods", "room for", "reason", "declared at"}
}

// unplacedRow leaves out the status, which each format colours in its own way.
func unplacedRow(r *finding.Report, row *finding.Placement) []string {
	var most string
	if row.Most != nil {
		most = strconv.Itoa(*row.Most)
	}
	return []string{inTarget(r, row.Target, row.Workload), strconv.Itoa(row.Pods), most, row.Reason, fileLine(row.Location)}
}

func placementTone(status finding.PlacementStatus) tone {
	if status == finding.Unschedulable {
		return bad
	}
	return doubt
}

func (t textWriter) nodePools() {
	lines, omitted := verdictLines(t.report, t.limit(textRows), t.opts.Verbose)
	if len(lines) == 0 {
		return
	}
	t.heading("Node pools")
	rows := sharedNodePools(rankNodePools(t.report), t.opts.Verbose)
	shown, _ := head(rows, t.limit(textRows))
	for _, row := range shown {
		t.line("  ", t.paint(bold, short(inTarget(t.report, row.target(), row.item.Name))), ", ", row.item.size())
		t.gauges("    ", row.item.gauges)
	}
	rest := unshared(rows[len(shown):])
	tones := map[tone]int{}
	for _, pool := range rest {
		tones[pool.tone]++
	}
	t.omitted("  ", len(rest), "node pool", ": "+toneCounts(tones)+verboseTrail)
	for _, line := range lines {
		t.line("  ", t.paint(line.Tone.style(), sentence(line.Text)))
	}
	t.omitted("  ", omitted, "target", verboseTrail)
	t.line()
}

// nodePools gives one row to each pool, with its fullest resource.
func (m markdownWriter) nodePools() {
	r := clustersOf(m.report)
	lines, omitted := verdictLines(r, markdownRows, false)
	m.section("### Node pools\n\n", markdownVerdictBytes, len(lines), omitted, "target", func(i int) string {
		return "- " + lines[i].Tone.emoji() + " " + markdown(lines[i].Text) + "\n"
	})
	rows := sharedNodePools(rankNodePools(r), false)
	shown, _ := head(rows, markdownRows)
	const header = "| Pool | Nodes | Fullest resource | Usage | |\n|---|---|---|---|---|\n"
	m.section(header, markdownTableBytes, len(shown), len(unshared(rows[len(shown):])), "node pool", func(i int) string {
		pool := shown[i].item
		lead := "| " + markdown(inTarget(r, shown[i].target(), pool.Name)) + " | " + pool.size()
		g := pool.worst
		if g.key == "" {
			return lead + " | | | |\n"
		}
		return fmt.Sprintf("%s | %s | `%s` | %s %s |\n", lead, markdown(g.key), g.bar(), g.tone().emoji(), markdown(g.reading()))
	})
}
