package report

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// Limits that keep the page quick to open. It says what they leave out.
const (
	htmlEntries = 5000  // findings in full, changes, objects, namespaces, pools or graphs
	htmlRows    = 20000 // rows of one table, owners, and contributors over all namespaces
	htmlOpen    = 5     // entries of a list that start unfolded
)

//go:embed page
var pageFiles embed.FS

// A page is what the templates show. Its strings have been through plain, and the templates escape them.
type page struct {
	Style      template.CSS
	Script     template.JS
	ScriptHash string

	Verdict, Scope, Undeployed string
	// Advice is the cure for incomplete sums. NoChanges and NoFindings stand in for an empty list.
	Advice, NoChanges, NoFindings string
	Tone                          tone
	Targets                       []string
	Rules                         []pageRule
	Compared, PoolsAsTree         bool
	Base                          string

	Changes    listing[pageChange]
	Findings   listing[pageFinding]
	Diff       *pageDiff
	Namespaces listing[pageSum]
	Pools      listing[pageSum]
	NodePools  listing[pageSum]
	Verdicts   listing[pageVerdict]
	Owners     listing[pageOwner]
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

func writeHTML(w *bufio.Writer, r *finding.Report, opts Options) error {
	t, err := template.ParseFS(pageFiles, "page/*.html")
	if err != nil {
		return err
	}
	style, err := pageText("theme.css", "layout.css", "sums.css", "graphs.css", "media.css")
	if err != nil {
		return err
	}
	script, err := pageText("report.js")
	if err != nil {
		return err
	}
	p := newPage(r, opts)
	hash := sha256.Sum256([]byte(script))
	p.Style = template.CSS(style)
	p.Script = template.JS(script)
	p.ScriptHash = base64.StdEncoding.EncodeToString(hash[:])
	return t.ExecuteTemplate(w, "report.html", p)
}

// pageText joins files of the page. A browser hashes a script after it has made the line ends uniform, and a Windows
// checkout embeds CRLF.
func pageText(names ...string) (string, error) {
	var text strings.Builder
	for _, name := range names {
		data, err := pageFiles.ReadFile("page/" + name)
		if err != nil {
			return "", err
		}
		text.Write(data)
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n"), nil
}

func newPage(r *finding.Report, opts Options) *page {
	findings := findingsOfPage(r)
	p := &page{
		Verdict: verdict(r), Scope: scope(r), Undeployed: sentence(undeployedNote(r, fleetNamed)),
		Tone: runTone(r, opts), Advice: shortfallOf(r).advice(),
		NoChanges: asFarAsSeen(r, "No total, sidecar or constraint changed"), NoFindings: asFarAsSeen(r, "Nothing to report"),
		Findings: pageFindings(r, findings), Rules: pageRules(findings), Diff: newPageDiff(r),
		Namespaces: pageNamespaces(r), Pools: pagePools(r), PoolsAsTree: showsPoolsAsTree(r),
		NodePools: pageNodePools(r), Verdicts: pageVerdicts(r), Owners: pageOwners(r),
		Graphs: pageGraphs(r, findings), Tables: pageTables(r),
	}
	if len(r.Targets) > 1 {
		p.Targets = shortAll(r.Targets)
	}
	if r.Comparison != nil {
		p.Compared = true
		p.Base = short(r.Base)
		p.Changes = pageChanges(r)
	}
	return p
}

func shortAll(texts []string) []string {
	shown := make([]string, len(texts))
	for i, text := range texts {
		shown[i] = short(text)
	}
	return shown
}

// tabbed is how the script is given a list. A tab within a text has been spelt out.
func tabbed(texts ...string) string { return joinSet("\t", shortAll(texts)...) }

// targetList is what the script filters an entry by, and nothing if there is no choice.
func targetList(r *finding.Report, targets ...string) string {
	if len(r.Targets) < 2 {
		return ""
	}
	return tabbed(targets...)
}

// namesOf returns the words that put the entry of a Kind/namespace/name first when they are typed: the name, and the whole.
func namesOf(label string) string { return tabbed(label[strings.LastIndex(label, "/")+1:], label) }
