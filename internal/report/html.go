package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // for the page's template, style and script
	"encoding/base64"
	"html/template"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Limits that keep the page quick to open. It says what they leave out.
const (
	htmlEntries = 5000  // findings, changes, namespaces, pools or graphs
	htmlRows    = 20000 // rows of one table, and contributors over all namespaces
	htmlOpen    = 5     // entries of a list that start unfolded
)

var (
	//go:embed page/report.html
	pageTemplate string
	//go:embed page/report.css
	pageStyle string
	//go:embed page/report.js
	pageScript string
)

// A page is what the template shows. Its strings have been through plain, and the template escapes them.
type page struct {
	Style      template.CSS
	Script     template.JS
	ScriptHash string

	Verdict, Scope, Undeployed string
	// Advice is the cure for incomplete sums. NoChanges and NoFindings stand in for an empty list.
	Advice, NoChanges, NoFindings string
	Tone                          tone
	Targets, Rules                []string
	Compared                      bool
	Base                          string

	Changes    listing[pageChange]
	Findings   listing[pageFinding]
	Namespaces listing[pageSum]
	Pools      listing[pageSum]
	NodePools  listing[pageSum]
	Verdicts   listing[verdictLine]
	Graphs     listing[pageGraph]
	Tables     []pageTable
}

// A listing holds the entries that fit, and counts them all.
type listing[T any] struct {
	Entries        []T
	Total, Omitted int
}

func listOf[S, T any](all []S, limit int, entry func(i int, s S) T) listing[T] {
	kept, omitted := head(all, limit)
	l := listing[T]{Total: len(all), Omitted: omitted, Entries: make([]T, len(kept))}
	for i, s := range kept {
		l.Entries[i] = entry(i, s)
	}
	return l
}

type pageChange struct {
	Text, Targets string
	Tone          tone
	Before, After template.HTML
}

type pageFinding struct {
	Level, Rule, Change, Message, About, Help, Targets string
	Tone                                               tone
	Open                                               bool
	Places                                             []pagePlace
	Shares                                             [][]string
	Notes                                              []string
}

type pagePlace struct {
	Where, Label, Note string
	Line               int
	Excerpt            *excerpt
}

type pageTable struct {
	ID, Title string
	Header    []string
	listing[pageRow]
}

type pageRow struct {
	Targets, Status string
	Tone            tone
	Cells           []string
}

func writeHTML(w *bufio.Writer, r *finding.Report, opts Options) error {
	t, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	// A browser hashes the script after it has made the line ends uniform, and a Windows checkout embeds CRLF.
	script := strings.ReplaceAll(pageScript, "\r\n", "\n")
	hash := sha256.Sum256([]byte(script))
	p := page{
		Style: template.CSS(pageStyle), Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
		Verdict: verdict(r), Scope: scope(r), Undeployed: sentence(undeployedNote(r, maxTargetsNamed)), Tone: runTone(r, opts), Advice: shortfallOf(r).advice(),
		NoChanges: asFarAsSeen(r, "No total, sidecar or constraint changed"), NoFindings: asFarAsSeen(r, "Nothing to report"),
		Namespaces: pageNamespaces(r), Pools: pagePools(r), NodePools: pageNodePools(r), Verdicts: pageVerdicts(r), Tables: pageTables(r),
		Graphs: listOf(r.Graphs, htmlEntries, func(i int, g finding.Graph) pageGraph { return newPageGraph(r, &g, i < htmlOpen) }),
	}
	if len(r.Targets) > 1 {
		p.Targets = shortAll(r.Targets)
	}
	findings := severestFirst(selectFindings(r, anyFinding))
	if r.Comparison != nil {
		p.Compared, p.Base = true, short(r.Base)
		p.Changes = listOf(changesOf(r), htmlEntries, newPageChange)
		for _, f := range r.Fixed {
			f.Change = "fixed"
			findings = append(findings, &f)
		}
	}
	p.Findings = listOf(findings, htmlEntries, func(i int, f *finding.Finding) pageFinding {
		p.Rules = append(p.Rules, short(f.Rule))
		return newPageFinding(r, f, i < htmlOpen)
	})
	slices.Sort(p.Rules)
	p.Rules = slices.Compact(p.Rules)
	return t.Execute(w, p)
}

func shortAll(texts []string) []string {
	shown := make([]string, len(texts))
	for i, text := range texts {
		shown[i] = short(text)
	}
	return shown
}

// targetList is what the script filters an entry by: names between tabs, and nothing if there is no choice.
func targetList(r *finding.Report, targets ...string) string {
	if len(r.Targets) < 2 {
		return ""
	}
	return strings.Join(shortAll(targets), "\t")
}

func newPageChange(_ int, c change) pageChange {
	entry := pageChange{Text: sentence(c.text), Tone: c.tone, Targets: short(c.target)}
	if s := c.sum; s != nil {
		scale := max(rough(s.Before), rough(s.After), rough(s.Limit), rough(s.LimitBefore))
		before := gauge{key: s.Key, used: s.Before, limit: s.LimitBefore, incomplete: s.IncompleteBefore}
		after := gauge{key: s.Key, used: s.After, limit: s.Limit, incomplete: s.Incomplete}
		entry.Before = drawBar(before, scale, []segment{{class: "others", size: rough(s.Before)}})
		entry.After = drawBar(after, scale, []segment{{class: string(c.tone), size: rough(s.After)}})
	}
	return entry
}

func newPageFinding(r *finding.Report, f *finding.Finding, early bool) pageFinding {
	entry := pageFinding{
		Level: string(f.Level), Rule: short(f.Rule), Change: string(f.Change), Tone: levelTone(f.Level),
		Message: sentence(f.Message), About: sentence(aboutOf(r, f)), Help: prose(f.Help),
		Targets: targetList(r, append([]string{f.Target}, f.Targets...)...),
		Places:  []pagePlace{newPagePlace(anchored(f.Location), f.Label)},
		Open:    early && f.Level != finding.Note && fresh(f) && f.Change != "fixed",
	}
	if f.Location.Note != "" || f.Location.Excerpt == "" {
		entry.Places[0].Note = sentence(joinSet("; ", f.Field, f.Location.Note))
	}
	related, rest := head(slices.Concat(relatedOf(f), ownersOf(f)), maxRelated)
	for _, rel := range related {
		entry.Places = append(entry.Places, newPagePlace(rel.Location, rel.Message))
	}
	for _, s := range sharesOf(f.Overrun) {
		entry.Shares = append(entry.Shares, shortAll([]string{s.Amount, s.Resource, s.Working, fileLine(s.Location)}))
	}
	notes, restOfNotes := head(f.Notes, maxNotes)
	for _, note := range notes {
		entry.Notes = append(entry.Notes, prose(note))
	}
	if rest += restOfNotes; rest > 0 {
		entry.Notes = append(entry.Notes, "The JSON report has "+more(rest, "detail")+".")
	}
	return entry
}

func newPagePlace(l manifest.Location, label string) pagePlace {
	place := pagePlace{Where: short(l.String()), Label: sentence(label), Line: l.Line}
	if l.Excerpt != "" {
		place.Excerpt = new(excerptOf(l))
	}
	return place
}

func pageTables(r *finding.Report) []pageTable {
	constraints := slices.Clone(r.Constraints)
	slices.SortStableFunc(constraints, func(a, b finding.Constraint) int { return statusTone(b.Status).rank() - statusTone(a.Status).rank() })
	tables := []pageTable{
		{"unplaced", unplacedTitle, unplacedHeader(), listOf(unplaced(r), htmlRows, func(_ int, row *finding.Placement) pageRow {
			return pageRow{targetList(r, row.Target), short(string(row.Status)), placementTone(row.Status), shortAll(unplacedRow(r, row))}
		})},
		{"sidecars", "Sidecars", sidecarHeader(), listOf(r.Sidecars, htmlRows, func(_ int, s finding.Sidecar) pageRow {
			return pageRow{Targets: targetList(r, s.Target), Cells: shortAll(sidecarRow(r, s))}
		})},
		{"constraints", "Constraints", constraintHeader(), listOf(constraints, htmlRows, func(_ int, c finding.Constraint) pageRow {
			return pageRow{targetList(r, c.Target), short(c.Status), statusTone(c.Status), shortAll(constraintRow(r, c))}
		})},
		{"skipped", "Skipped", []string{"file", "reason"}, listOf(r.Skipped, htmlRows, func(_ int, s manifest.Skip) pageRow {
			return pageRow{Cells: shortAll([]string{skipPlace(s), s.Reason})}
		})},
	}
	return slices.DeleteFunc(tables, func(t pageTable) bool { return t.Total == 0 })
}
