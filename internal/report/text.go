package report

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// How much the text format shows without -v. Every error and warning is listed, but those of missing remotes as one.
const (
	textInFull   = 10 // findings of one rule with their excerpts; the others take two lines each
	textChanges  = 30
	textRows     = 10 // namespaces with a quota, namespaces without one, tenant pools, node pools, fixed findings
	textSubrows  = 3  // reasons and contributors under one row
	verboseTrail = " (-v lists all)"
)

type textWriter struct {
	terminal
	report *finding.Report
	opts   Options
	// told holds the reasons for incomplete sums that have been given.
	told map[telling]bool
}

func writeText(w *bufio.Writer, r *finding.Report, opts Options) error {
	t := textWriter{terminal{w, opts.Color}, r, opts, map[telling]bool{}}
	t.changes()
	seen := map[string]int{}
	for _, f := range opts.listed(r) {
		t.headline(f)
		// Excerpts of what is not deployed would bury the clusters.
		isAside := r.IsUndeployed(f.Target) && !opts.fails(f) && !opts.Verbose
		if seen[f.Rule]++; seen[f.Rule] <= t.limit(textInFull) && !isAside {
			t.diagnostic(f)
		} else {
			t.pointer(" ", f.Location, aboutOf(r, f))
		}
		t.line()
	}
	sums := t
	if !opts.Verbose {
		sums.report = clustersOf(r)
	}
	sums.namespaces()
	sums.tenants()
	sums.nodePools()
	if opts.Verbose {
		t.tables()
	} else {
		sums.sidecarSizes()
	}
	sums.recipes()
	if note := undeployedNote(r, t.limit(textSubrows)); note != "" {
		t.line(t.paint(dim, sentence(note)))
	}
	t.line(t.closing())
	return nil
}

func writeBrief(w *bufio.Writer, r *finding.Report, opts Options) error {
	t := textWriter{terminal{w, opts.Color}, r, opts, map[telling]bool{}}
	for _, f := range selectFindings(r, t.opts.shows) {
		t.line(short(anchored(f.Location).String()), ": ", t.badge(f), ": ", plain(standalone(r, f)))
		if f.Overrun != nil {
			for _, line := range explanation(f) {
				t.line("    ", sentence(line))
			}
		}
	}
	t.line("audit: ", t.closing())
	return nil
}

// limit returns n, or no limit with -v.
func (t textWriter) limit(n int) int {
	if t.opts.Verbose {
		return math.MaxInt
	}
	return n
}

func (t textWriter) heading(text string) { t.line(t.paint(bold, text)) }

// omitted says what a limit left out.
func (t textWriter) omitted(indent string, n int, noun, trail string) {
	if n > 0 {
		t.line(indent, t.paint(dim, "and "+more(n, noun)+trail))
	}
}

func (t textWriter) closing() string {
	return t.paint(runTone(t.report, t.opts).style(), verdict(t.report)) + afterVerdict(t.report)
}

func (t textWriter) changes() {
	r := t.report
	if r.Comparison == nil {
		return
	}
	changes, rest := changesOf(r), 0
	if len(changes)+len(r.Fixed) == 0 {
		t.heading(asFarAsSeen(r, "No total, sidecar or constraint changed since "+short(r.Base)))
		t.line()
		return
	}
	t.heading("Changes since " + short(r.Base))
	if !t.opts.Verbose {
		changes, rest = pickChanges(changes, textChanges)
	}
	for _, c := range changes {
		var s style
		if c.tone != neutral {
			s = c.tone.style()
		}
		t.line("  ", t.paint(s, sentence(c.text)))
	}
	t.omitted("  ", rest, "change", verboseTrail)
	fixed, rest := head(r.Fixed, t.limit(textRows))
	for i := range fixed {
		t.line("  ", t.paint(good.style(), "fixed"), " ", short(fixed[i].Rule), ": ", plain(standalone(r, &fixed[i])))
	}
	t.omitted("  ", rest, "fixed finding", verboseTrail)
	t.line()
}

func (t textWriter) badge(f *finding.Finding) string {
	return t.paint(levelTone(f.Level).style(), short(string(f.Level)+"["+f.Rule+"]"))
}

func (t textWriter) headline(f *finding.Finding) {
	t.line(t.badge(f), t.paint(bold, ": "+sentence(f.Message)))
}

// pointer names a place. Related places get the same arrow as the first: ":::" would start a line with "::".
func (t textWriter) pointer(margin string, l manifest.Location, about string) {
	if about != "" {
		about = " (" + sentence(about) + ")"
	}
	t.line(margin, t.paint(gutter, " --> "), short(anchored(l).String()), about)
}

// diagnostic writes all of a finding that follows its headline.
func (t textWriter) diagnostic(f *finding.Finding) {
	related, rest := head(relatedOf(f), t.limit(maxRelated))
	digits := len(strconv.Itoa(f.Location.Line))
	for _, rel := range related {
		digits = max(digits, len(strconv.Itoa(rel.Location.Line)))
	}
	margin := strings.Repeat(" ", max(digits, 2)-1)

	t.pointer(margin, f.Location, aboutOf(t.report, f))
	open := t.excerpt(margin, f.Location, "^", levelTone(f.Level).style(), f.Label)
	for _, rel := range related {
		if rel.Location.Excerpt == "" {
			t.pointer(margin, rel.Location, rel.Message)
			continue
		}
		t.pointer(margin, rel.Location, "")
		open = t.excerpt(margin, rel.Location, "-", gutter, rel.Message)
	}
	t.omitted(margin+"    ", rest, "place", verboseTrail)

	remark := func(kind, text string) {
		if open {
			t.line(margin, t.paint(gutter, "  |"))
			open = false
		}
		lead := t.paint(gutter, "  = ") + t.paint(bold, kind+":") + " "
		for line := range strings.SplitSeq(prose(text), "\n") {
			t.line(margin, lead, line)
			lead = strings.Repeat(" ", len("  = : ")+len(kind))
		}
	}
	if f.Location.Note != "" || f.Location.Excerpt == "" && f.Field != "" {
		remark("at", joinSet("; ", f.Field, f.Location.Note))
	}
	if chain := ownerChain(f, t.limit(1)); chain != "" {
		remark("deployed by", plain(chain))
	}
	if shares := sharesOf(f.Overrun); len(shares) > 0 {
		var total string // if the rows are in another unit than the message
		if inRows := inOneUnit(f.Overrun.Key, append(amountsOf(shares), f.Overrun.Used))[len(shares)]; inRows != f.Overrun.Used {
			total = inRows + " in all"
		}
		remark("largest contributors", total)
		rows := make([][]cell, len(shares))
		for i, s := range shares {
			rows[i] = []cell{{text: s.Amount, right: true}, {text: s.Resource}, {text: s.Working}, {text: fileLine(s.Location), style: dim}}
		}
		t.table(margin+"      ", rows)
	}
	notes, rest := head(f.Notes, t.limit(maxNotes))
	for _, note := range notes {
		remark("note", note)
	}
	t.omitted(margin+"    ", rest, "note", verboseTrail)
	if f.Help != "" {
		remark("help", f.Help)
	}
	for _, fix := range f.Fixes {
		remark("fix", fix.Description)
		for _, line := range fixLines(fix) {
			t.line(margin, "      ", line)
		}
	}
}

// excerpt writes a line of source with its span underlined, and says whether there was one.
func (t textWriter) excerpt(margin string, l manifest.Location, mark string, s style, label string) bool {
	if l.Excerpt == "" {
		return false
	}
	e := excerptOf(l)
	bar := margin + t.paint(gutter, "  |")
	t.line(bar)
	t.line(t.paint(gutter, fmt.Sprintf("%*d |", len(margin)+1, l.Line)), " ", e.Before, e.Span, e.After)
	underline := strings.Repeat(mark, cmp.Or(columns(e.Span), 1))
	t.line(bar, " ", strings.Repeat(" ", columns(e.Before)), t.paint(s, joinSet(" ", underline, sentence(label))))
	return true
}
