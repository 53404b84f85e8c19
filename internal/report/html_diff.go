package report

import (
	"html"
	"html/template"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

const (
	// htmlDiffLines is how many lines one diff shows, and htmlAllDiffLines how many all objects share.
	htmlDiffLines    = 1000
	htmlAllDiffLines = 100000
	// htmlOpenObjects is how many changed objects start unfolded.
	htmlOpenObjects = 20
)

// pageDiff is how the rendered objects differ from those of the base.
type pageDiff struct {
	Verdict string
	Tone    tone
	Notes   []string
	Images  pageTable
	Objects listing[pageObject]
	Unseen  listing[pageUnseen]
}

type pageUnseen struct{ Text, Targets string }

type pageObject struct {
	Resource, Names, Targets, Change, About string
	Tone                                    tone
	Open                                    bool
	colouredDiff
}

// A colouredDiff is the first lines of a unified diff. Rest counts the others, if there are any.
type colouredDiff struct {
	Diff template.HTML
	Rest string
}

func newPageDiff(r *finding.Report) *pageDiff {
	d := r.Diff
	if d == nil {
		return nil
	}
	lines := min(htmlAllDiffLines/max(min(len(d.Objects), htmlEntries), 1), htmlDiffLines)
	p := &pageDiff{Verdict: sentence(diffVerdict(d)), Tone: neutral, Images: pageImages(r)}
	if len(d.Unseen) > 0 {
		p.Tone = doubt
	}
	for _, note := range diffNotes(d) {
		p.Notes = append(p.Notes, sentence(note))
	}
	p.Objects = listOf(d.Objects, htmlEntries, func(i int, o finding.ObjectChange) pageObject {
		return pageObject{
			Resource: short(o.Resource), Names: namesOf(o.Resource), Targets: targetList(r, o.Targets...),
			Change: short(string(o.Change)), Tone: toneOfFate(o.Change), About: sentence(whereabouts(d, o)),
			Open: i < htmlOpenObjects && o.Change == finding.Changed, colouredDiff: colourDiff(o.Diff, lines),
		}
	})
	p.Unseen = listOf(d.Unseen, htmlEntries, func(_ int, u finding.Unseen) pageUnseen {
		return pageUnseen{sentence(unseenText(d, u)), targetList(r, u.Targets...)}
	})
	return p
}

func toneOfFate(fate finding.Fate) tone {
	switch fate {
	case finding.Added:
		return good
	case finding.Removed:
		return bad
	default:
		return neutral
	}
}

func pageImages(r *finding.Report) pageTable {
	rows := imageRows(r.Diff)
	var header []string
	for _, name := range rows[0] {
		header = append(header, strings.ToLower(name))
	}
	table := newPageTable("images", "Images", header, rows[1:], func(cells []string) (pageRow, []string) { return pageRow{}, shortAll(cells) })
	for i := range table.Entries {
		table.Entries[i].Targets = targetList(r, r.Diff.Images[i].Targets...)
	}
	return table
}

// colourDiff gives each line an element that says what kind it is. The line keeps its sign, so colour is not needed.
func colourDiff(diff string, limit int) colouredDiff {
	if diff == "" {
		return colouredDiff{}
	}
	all := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	lines, rest := head(all, limit)
	var b strings.Builder
	b.WriteString(`<pre class="diff">`)
	for i, line := range lines {
		tag := "span"
		switch {
		case strings.HasPrefix(line, "@@") || namesFiles(all, i) || namesFiles(all, i-1):
			tag = "small"
		case strings.HasPrefix(line, "+"):
			tag = "ins"
		case strings.HasPrefix(line, "-"):
			tag = "del"
		}
		text := plain(clip(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "), maxMessage))
		b.WriteString("<" + tag + ">" + html.EscapeString(text) + "\n</" + tag + ">")
	}
	b.WriteString("</pre>")
	coloured := colouredDiff{Diff: template.HTML(b.String())}
	if rest > 0 {
		coloured.Rest = more(rest, "line")
	}
	return coloured
}

// namesFiles reports whether the two lines from i on are those that name a file before its first hunk.
func namesFiles(lines []string, i int) bool {
	return i >= 0 && i+2 < len(lines) &&
		strings.HasPrefix(lines[i], "--- ") && strings.HasPrefix(lines[i+1], "+++ ") && strings.HasPrefix(lines[i+2], "@@")
}
