package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// diffTargets is the number of targets that a heading names.
const diffTargets = 8

// DiffFormats returns the names that WriteDiff accepts, the default first.
func DiffFormats() []string { return []string{"text", "markdown", "json"} }

// WriteDiff writes a diff by itself in the named format.
func WriteDiff(w io.Writer, name string, d *finding.Diff, opts Options) error {
	return format{name, func(w *bufio.Writer, _ *finding.Report, _ Options) error {
		switch name {
		case "json":
			return writeDiffJSON(w, d)
		case "markdown":
			fmt.Fprint(w, markdownDiff(d))
		default:
			diffWriter{terminal{w, opts.Color}, d}.write()
		}
		return nil
	}}.run(w, nil, opts)
}

func writeDiffJSON(w *bufio.Writer, d *finding.Diff) error {
	return writeFields(w, reflect.ValueOf(struct {
		Version  int  `json:"version"`
		Complete bool `json:"complete"`
		finding.Diff
	}{finding.FormatVersion, len(d.Unseen) == 0, *d}))
}

// diffCounts returns "2 objects changed, 1 added", or "" if the diff shows none.
func diffCounts(d *finding.Diff) string {
	counts := map[finding.Fate]int{}
	for _, o := range d.Objects {
		counts[o.Change]++
	}
	var parts []string
	for _, fate := range []finding.Fate{finding.Changed, finding.Added, finding.Removed} {
		switch n := counts[fate]; {
		case n > 0 && len(parts) == 0:
			parts = append(parts, count(n, "object")+" "+string(fate))
		case n > 0:
			parts = append(parts, fmt.Sprintf("%d %s", n, fate))
		}
	}
	return strings.Join(parts, ", ")
}

// diffVerdict sums up a diff. It never says that nothing changed unless both sides were seen in full.
func diffVerdict(d *finding.Diff) string {
	counts, since := diffCounts(d), " since "+clip(d.Base, 100)
	unseen := count(len(d.Unseen), "input") + " could not be read or followed"
	switch {
	case len(d.Unseen) > 0 && counts == "":
		return "The diff" + since + " is incomplete: " + unseen + ", and the rest shows no difference"
	case len(d.Unseen) > 0:
		return counts + since + ", and there may be more: " + unseen
	case counts == "" && d.Hidden > 0:
		return "Only fields that are not shown changed" + since
	}
	return cmp.Or(counts, "No object changed") + since
}

// diffNotes says what a diff leaves out, and how to see it.
func diffNotes(d *finding.Diff) []string {
	var notes []string
	if d.HiddenFields > 0 {
		note := "Not shown without -v: " + count(d.HiddenFields, "change") + " to chart version labels, checksum annotations or the hashes of generated names"
		if d.Hidden > 0 {
			note += ", and " + count(d.Hidden, "object") + " with no other change"
		}
		notes = append(notes, note+".")
	}
	if d.Withheld > 0 {
		notes = append(notes, "Not compared: "+count(d.Withheld, "object")+" that only one side could render.")
	}
	if slices.ContainsFunc(d.Unseen, func(u finding.Unseen) bool { return u.Reason == manifest.GapNotFetched }) {
		notes = append(notes, "To see what is not fetched, run audit fetch --base "+clip(d.Base, 100)+", or name a copy with --source.")
	}
	return notes
}

// targetsIn names some of a diff's targets, or none if it has only one.
func targetsIn(d *finding.Diff, targets []string) string {
	if len(d.Targets) == 1 && len(targets) == 1 && d.Targets[0] == targets[0] {
		return ""
	}
	return names(targets, diffTargets)
}

// whereabouts returns "from HelmRelease/shop/web, in production, staging", without the parts that are not needed.
func whereabouts(d *finding.Diff, o finding.ObjectChange) string {
	owners, targets := cmp.Or(names(o.Owners, 2), o.Owner), targetsIn(d, o.Targets)
	if owners != "" {
		owners = "from " + owners
	}
	if targets != "" {
		targets = "in " + targets
	}
	return joinSet(", ", owners, targets)
}

// unseenText returns a line that names the place and the cause.
func unseenText(d *finding.Diff, u finding.Unseen) string {
	when := map[finding.Side]string{finding.BaseSide: "at the base", finding.HeadSide: "after the change", finding.BothSides: "on both sides"}[u.Side]
	message := strings.TrimSpace(u.Message)
	if !strings.Contains(message, u.Resource) {
		message = u.Resource + ": " + message
	}
	return fmt.Sprintf("%s: %s (%s)", fileLine(u.Location), message, joinSet(", in ", when, targetsIn(d, u.Targets)))
}

// imageRows returns the table of images, its header first. The column of targets is left out if there is only one.
func imageRows(d *finding.Diff) [][]string {
	rows := [][]string{{"Object", "Container", "Before", "After", "Targets"}}
	for _, c := range d.Images {
		rows = append(rows, []string{c.Resource, c.Container, cmp.Or(c.Before, "(none)"), cmp.Or(c.After, "(none)"), targetsIn(d, c.Targets)})
	}
	if len(d.Targets) == 1 {
		for i, row := range rows {
			rows[i] = row[:len(row)-1]
		}
	}
	return rows
}

// diffWriter writes the text format.
type diffWriter struct {
	terminal
	diff *finding.Diff
}

func (t diffWriter) write() {
	d := t.diff
	if len(d.Images) > 0 {
		t.line(t.paint(bold, "Images"))
		var rows [][]cell
		for _, row := range imageRows(d) {
			rows = append(rows, cells("", row...))
		}
		rows[0] = cells(dim, imageRows(d)[0]...)
		t.table("  ", rows)
		t.line()
	}
	for _, o := range d.Objects {
		t.object(o)
	}
	if len(d.Unseen) > 0 {
		t.line(t.paint(doubt.style(), "Could not be read or followed"))
		for _, u := range d.Unseen {
			t.line("  ", sentence(unseenText(d, u)))
		}
		t.line()
	}
	for _, note := range diffNotes(d) {
		t.line(t.paint(dim, sentence(note)))
	}
	t.line(t.paint(bold, sentence(diffVerdict(d))))
}

func (t diffWriter) object(o finding.ObjectChange) {
	heading := t.paint(bold, string(o.Change)+" "+short(o.Resource))
	if where := whereabouts(t.diff, o); where != "" {
		heading += " (" + sentence(where) + ")"
	}
	t.line(heading)
	styles := map[byte]style{'+': "32", '-': "31", '@': "36"}
	for line := range strings.SplitSeq(Lines(strings.TrimSuffix(o.Diff, "\n")), "\n") {
		// A blank at the end of a line may be the very change.
		fmt.Fprintln(t.w, t.paint(styles[line[0]], line))
	}
	t.line()
}
