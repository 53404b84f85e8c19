package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// UsageFormats returns the names that WriteUsage accepts, the default first.
func UsageFormats() []string { return []string{"text", "markdown", "csv", "json"} }

// WriteUsage writes the table of audit usage. r is the audit behind it.
func WriteUsage(w io.Writer, name string, table *finding.UsageTable, r *finding.Report, opts Options) error {
	write := func(w *bufio.Writer, r *finding.Report, opts Options) error {
		notes := usageNotes(table, r)
		switch name {
		case "text":
			writeUsageText(terminal{w, opts.Color}, table, notes)
		case "markdown":
			writeUsageMarkdown(w, table, notes)
		case "csv":
			// CSV has no place for these, nor for a gap that no row shows.
			for _, note := range notes {
				opts.warnf("%s", note)
			}
			return writeUsageCSV(w, table)
		case "json":
			return writeUsageJSON(w, table)
		default:
			return fmt.Errorf("unknown format: use %s", strings.Join(UsageFormats(), ", "))
		}
		return nil
	}
	return format{name, write}.run(w, r, opts)
}

// usageNotes returns the sentences that say what the table lacks. They are not yet escaped.
func usageNotes(table *finding.UsageTable, r *finding.Report) []string {
	var notes []string
	shown := finding.Tables{Reservations: r.Reservations, Uncounted: r.Uncounted}
	if missing := shortfallOf(&finding.Report{Findings: r.Findings, Tables: shown}); missing.incomplete() {
		notes = append(notes, missing.extent()+"; an audit with -v gives every reason. "+missing.advice())
	}
	if n := undeployedObjects(&finding.Report{Undeployed: table.Undeployed}); n > 0 {
		notes = append(notes, "Left out, since no cluster is seen to deploy them: "+count(n, "object")+".")
	}
	return notes
}

func writeUsageText(t terminal, table *finding.UsageTable, notes []string) {
	t.table("", usageCells(table))
	if len(notes) > 0 {
		t.line()
	}
	for _, note := range notes {
		t.line(sentence(note))
	}
}

func writeUsageMarkdown(w *bufio.Writer, table *finding.UsageTable, notes []string) {
	for i, row := range usageCells(table) {
		if len(row) == 0 {
			continue
		}
		var texts, alignments []string
		for _, c := range row {
			text := markdown(c.text)
			if c.style == bold && text != "" {
				text = "**" + text + "**"
			}
			texts = append(texts, text)
			if c.right {
				alignments = append(alignments, "--:")
			} else {
				alignments = append(alignments, "---")
			}
		}
		fmt.Fprintf(w, "| %s |\n", strings.Join(texts, " | "))
		if i == 0 {
			fmt.Fprintf(w, "|%s|\n", strings.Join(alignments, "|"))
		}
	}
	for _, note := range notes {
		fmt.Fprintf(w, "\n%s\n", markdown(note))
	}
}

// A usageLayout makes the cells of the formats that people read.
type usageLayout struct {
	keys []string
	// units holds one for each key, so that a reader can add a column up.
	units                     map[string]unit
	showsTarget, showsAtLeast bool
}

// usageCells returns the header and then the rows, with an empty one between two targets.
func usageCells(table *finding.UsageTable) [][]cell {
	l := usageLayout{
		keys: table.Keys, units: map[string]unit{}, showsTarget: len(table.Targets) > 1,
		showsAtLeast: slices.ContainsFunc(table.Targets, func(t finding.TargetUsage) bool { return !t.Complete }),
	}
	for _, key := range table.Keys {
		l.units[key] = columnUnit(table, key)
	}
	rows := [][]cell{l.row(dim, "target", cmp.Or(table.GroupBy, "namespace"), true, func(key string) string { return key })}
	for i, t := range table.Targets {
		if i > 0 {
			rows = append(rows, nil)
		}
		for _, row := range t.Rows {
			rows = append(rows, l.row("", t.Target, row.Name, row.Complete, l.amounts(row.Amounts)))
		}
		rows = append(rows, l.row(bold, t.Target, totalName(table.Figure), t.Complete, l.amounts(t.Total)))
		rows = append(rows, l.nodeRows(t)...)
	}
	return rows
}

// totalName has a capital, as no namespace does.
func totalName(figure finding.Figure) string {
	if figure == finding.FigureTotal {
		return "Total"
	}
	return "Total at " + string(figure)
}

func (l usageLayout) nodeRows(t finding.TargetUsage) [][]cell {
	if t.Nodes == nil || len(t.Nodes.Allocatable) == 0 {
		return nil
	}
	name := "Allocatable on " + count(t.Nodes.Count, "node")
	if t.Nodes.CanGrow {
		name += " (can grow)"
	}
	share := func(key string) string { return percent(t.Total[key], t.Nodes.Allocatable[key]) }
	return [][]cell{
		l.row("", t.Target, name, true, l.amounts(t.Nodes.Allocatable)),
		l.row("", t.Target, "Share of allocatable", t.Complete, share),
	}
}

func (l usageLayout) row(s style, target, name string, complete bool, textOf func(key string) string) []cell {
	var row []cell
	if l.showsTarget {
		row = cells(s, target)
	}
	row = append(row, cell{text: name, style: s})
	if !complete {
		row = append(row, cell{text: "at least", style: doubt.style()})
	} else if l.showsAtLeast {
		row = append(row, cell{})
	}
	for _, key := range l.keys {
		row = append(row, cell{text: textOf(key), style: s, right: true})
	}
	return row
}

// amounts returns what writes each of them in its column's unit. One that is no whole number of that is marked ~.
func (l usageLayout) amounts(amounts finding.Amounts) func(key string) string {
	return func(key string) string {
		if amounts[key] == "" {
			return ""
		}
		value, _ := exact(amounts[key])
		if !l.units[key].of(value).IsInt() {
			return "~" + l.units[key].format(value)
		}
		return l.units[key].format(value)
	}
}

// columnUnit returns the largest unit in which a key's rows are whole numbers, but for bytes none below Mi.
func columnUnit(table *finding.UsageTable, key string) unit {
	var values []*big.Rat
	for _, t := range table.Targets {
		amounts := []string{}
		for _, row := range t.Rows {
			amounts = append(amounts, row.Amounts[key])
		}
		if t.Nodes != nil {
			amounts = append(amounts, t.Nodes.Allocatable[key])
		}
		for _, amount := range amounts {
			value, _ := exact(amount)
			values = append(values, value)
		}
	}
	shared := sharedUnit(key, values)
	if countsBytes(key) && shared.times < 1e6 {
		return unit{"Mi", 1 << 20, 1}
	}
	return shared
}
