package report

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// WriteFormula writes what a formula does as text. Of r, only the targets are used.
func WriteFormula(w io.Writer, table *finding.FormulaTable, r *finding.Report, opts Options) error {
	return format{"text", func(w *bufio.Writer, r *finding.Report, opts Options) error {
		t := textWriter{terminal: terminal{w, opts.Color}, report: r, opts: opts}
		t.formulaHeading(table)
		t.formulaWorkloads(table)
		t.formulaNamespaces(table)
		return nil
	}}.run(w, r, opts)
}

// WriteFirstFindings writes a line for each of the first errors and warnings of each rule, and counts the others.
func WriteFirstFindings(w io.Writer, r *finding.Report, opts Options) error {
	return format{"text", func(w *bufio.Writer, r *finding.Report, opts Options) error {
		t := textWriter{terminal: terminal{w, opts.Color}, report: r, opts: opts}
		seen := map[string]int{}
		omitted := 0
		for _, f := range selectFindings(r, opts.shows) {
			seen[f.Rule]++
			if seen[f.Rule] > textInFull {
				omitted++
				continue
			}
			t.line(short(anchored(f.Location).String()), ": ", t.badge(f), ": ", plain(standalone(r, f)))
		}
		t.omitted("", omitted, "finding", " of those rules")
		return nil
	}}.run(w, r, opts)
}

func (t textWriter) formulaHeading(table *finding.FormulaTable) {
	subject := "one more sidecar in every workload"
	if table.SidecarSet != "" {
		subject = table.Container + " of SidecarSet/" + table.SidecarSet
	}
	heading := table.Key + " = " + table.Expression + " for " + subject
	if table.Replaces != "" {
		heading += ", in place of " + table.Replaces
	}
	t.heading(sentence(heading))
	if table.WasFixed {
		t.line("A policy cannot stand beside resources, so the other cpu and memory amounts are taken as constant expressions.")
	}
	t.line()
}

func (t textWriter) formulaWorkloads(table *finding.FormulaTable) {
	if len(table.Workloads) == 0 {
		t.line("No workload that could be read gets this sidecar.")
		if table.SidecarSet != "" {
			t.line("With --add, the expression is tried on every workload.")
		}
		return
	}
	_, variable, _ := strings.Cut(table.Key, ".")
	rows := [][]cell{slices.Concat(cells(dim, "workload"), rightCells(dim, "pods"), cells(dim, "targets"), rightCells(dim, variable, "before", "after"))}
	var amounts []*string
	for _, w := range table.Workloads {
		name := inTarget(t.report, w.Target, w.Workload)
		if w.Container != "" && w.Container != table.Container {
			name += " (" + w.Container + ")"
		}
		pods := finding.SizeUnknown
		if w.Pods != nil {
			pods = strconv.FormatInt(*w.Pods, 10)
		}
		targets, aggregate, remark := "", finding.SizeUnknown, "the pod cannot be sized"
		if step := w.Working; step != nil {
			targets = step.Mode + " of " + names(step.Containers, textSubrows)
			aggregate = cmp.Or(step.Aggregate, finding.SizeUnknown)
			remark = ""
			if step.Unlimited != "" {
				aggregate = "unlimited"
				remark = "skipped, since no " + variable + " limit is set on " + step.Unlimited
			}
		}
		row := slices.Concat(cells("", name), rightCells("", pods), cells("", targets), rightCells("", aggregate, w.Before, w.After), cells(dim, remark))
		rows = append(rows, row)
		amounts = append(amounts, &row[3].text, &row[4].text, &row[5].text)
	}
	shareUnit(table.Key, amounts)
	t.table("", rows)
}

func (t textWriter) formulaNamespaces(table *finding.FormulaTable) {
	if len(table.Namespaces) == 0 {
		return
	}
	rows := [][]cell{slices.Concat(cells(dim, "namespace"), rightCells(dim, "before", "after", "change"), cells(dim, ""))}
	for _, n := range table.Namespaces {
		before, after := n.Before, n.After
		difference := parsed(after)
		difference.Sub(parsed(before))
		change := difference.String()
		shareUnit(table.Key, []*string{&before, &after, &change})
		switch {
		case n.Incomplete || n.IncompleteBefore:
			change = finding.SizeUnknown
		case difference.Sign() > 0:
			change = "+" + change
		}
		rows = append(rows, slices.Concat(
			cells("", inTarget(t.report, n.Target, n.Namespace)),
			rightCells("", atLeast(n.IncompleteBefore)+before, atLeast(n.Incomplete)+after, change),
			quotaCells(table.Key, n)))
	}
	t.line()
	widths := fitColumns(rows)
	t.row("", widths, rows[0])
	for i, n := range table.Namespaces {
		t.row("", widths, rows[i+1])
		reasons, rest := head(n.Reasons, textSubrows)
		for _, reason := range reasons {
			t.line("  ", t.paint(dim, sentence(reason)))
		}
		t.omitted("  ", rest, "reason", "")
	}
}

// quotaCells gives a cell to each quota of a namespace.
func quotaCells(key string, n finding.FormulaNamespace) []cell {
	var row []cell
	for _, quota := range n.Quotas {
		g := gauge{key: key, used: quota.Used, limit: quota.Hard, incomplete: n.Incomplete}
		text := "quota " + quota.Name + ": " + g.reading()
		if g.tone() == bad {
			text += ", over"
		}
		row = append(row, cell{text: text, style: g.tone().style()})
	}
	return row
}

func rightCells(s style, texts ...string) []cell {
	row := cells(s, texts...)
	for i := range row {
		row[i].right = true
	}
	return row
}

// shareUnit rewrites in one unit those of the texts that are quantities. Bytes that have no readable unit in common each
// keep their own.
func shareUnit(key string, texts []*string) {
	texts = slices.DeleteFunc(texts, func(text *string) bool {
		_, isQuantity := exact(*text)
		return !isQuantity
	})
	amounts := make([]string, len(texts))
	for i, text := range texts {
		amounts[i] = *text
	}
	shared := inOneUnit(key, amounts)
	if slices.ContainsFunc(shared, func(amount string) bool { return figure(key, amount) != amount }) {
		shared = amounts
	}
	for i, text := range texts {
		size, isNegative := strings.CutPrefix(shared[i], "-")
		*text = figure(key, size)
		if isNegative {
			*text = "-" + *text
		}
	}
}
