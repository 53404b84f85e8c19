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
	Summary string
	Images  pageTable
	Objects listing[pageObject]
}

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
	return &pageDiff{
		Summary: pageDiffSummary(r),
		Images:  pageImages(r),
		Objects: listOf(d.Objects, htmlEntries, func(i int, o finding.ObjectChange) pageObject {
			var owner string
			if o.Owner != "" {
				owner = "deployed by " + o.Owner
			}
			return pageObject{
				Resource: short(o.Resource), Names: namesOf(o.Resource), Targets: targetList(r, o.Targets...),
				Change: short(string(o.Change)), Tone: toneOfFate(o.Change), About: sentence(joinSet(", ", owner, whichTargets(r, o.Targets))),
				Open: i < htmlOpenObjects && o.Change == finding.Changed, colouredDiff: colourDiff(o.Diff, lines),
			}
		}),
	}
}

// whichTargets returns "target prod" or "targets prod, staging", and nothing if the report has only one.
func whichTargets(r *finding.Report, targets []string) string {
	if len(targets) == 0 {
		return ""
	}
	return targetsOf(r, &finding.Finding{Target: targets[0], Targets: targets})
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

// pageDiffSummary returns "3 objects: 1 added, 2 changed. 1 image changed."
func pageDiffSummary(r *finding.Report) string {
	d := r.Diff
	fates := map[finding.Fate]int{}
	for _, o := range d.Objects {
		fates[o.Change]++
	}
	text := asFarAsSeen(r, "No rendered object changed") + "."
	if len(d.Objects) > 0 {
		parts := counted(tally{fates[finding.Added], "added"}, tally{fates[finding.Changed], "changed"}, tally{fates[finding.Removed], "removed"})
		text = count(len(d.Objects), "object") + ": " + strings.Join(parts, ", ") + "."
	}
	if len(d.Images) > 0 {
		text += " " + count(len(d.Images), "image") + " changed."
	}
	if d.Hidden > 0 {
		text += " Not shown: " + count(d.Hidden, "object") + " in which only chart versions and checksums changed."
	}
	return text
}

func pageImages(r *finding.Report) pageTable {
	header := []string{"workload", "container", "before", "after"}
	namesTargets := len(r.Targets) > 1
	if namesTargets {
		header = append(header, "targets")
	}
	return newPageTable("images", "Images", header, r.Diff.Images, func(c finding.ImageChange) (pageRow, []string) {
		cells := []string{c.Resource, c.Container, c.Before, c.After}
		if namesTargets {
			cells = append(cells, names(c.Targets, fleetNamed))
		}
		return pageRow{Targets: targetList(r, c.Targets...)}, shortAll(cells)
	})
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
