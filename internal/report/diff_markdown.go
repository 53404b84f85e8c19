package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

const (
	// markdownCountBytes is the room for the line that counts what a part of the diff leaves out.
	markdownCountBytes = 120
	// markdownUnseenBytes keeps a repository whose charts are not fetched from filling the comment with them.
	markdownUnseenBytes = 2_000
)

// markdownDiff returns a diff as a comment of its own.
func markdownDiff(d *finding.Diff) string {
	title := "## " + diffTone(d).emoji() + " audit diff\n\n"
	return title + markdownDiffBody(d, markdownBytes-len(title))
}

// foldedDiff returns the diff of a report in at most room bytes, or "" if there is none or it has nothing to say.
func foldedDiff(d *finding.Diff, room int) string {
	if d == nil || len(d.Objects)+d.Hidden+len(d.Unseen) == 0 {
		return ""
	}
	summary := cmp.Or(diffCounts(d), "no object to show")
	if len(d.Images) > 0 {
		summary += ", with " + count(len(d.Images), "image")
	}
	if len(d.Unseen) > 0 {
		summary += " (incomplete)"
	}
	const closing = "</details>\n\n"
	opening := "<details>\n<summary>Rendered diff: " + summary + "</summary>\n\n"
	brief := "_Rendered diff: " + summary + ". Run `audit diff` to see it._\n\n"
	for _, text := range []string{opening + markdownDiffBody(d, room-len(opening)-len(closing)) + closing, brief} {
		if len(text) <= room {
			return text
		}
	}
	return ""
}

func diffTone(d *finding.Diff) tone {
	if len(d.Unseen) > 0 {
		return doubt
	}
	return neutral
}

// markdownDiffBody stays within room, unless that is too small even to count what is left out. What is unseen and the
// images may each take a quarter of it, and the objects take the rest.
func markdownDiffBody(d *finding.Diff, room int) string {
	verdict := markdown(diffVerdict(d)) + ".\n\n"
	var notes strings.Builder
	for _, note := range diffNotes(d) {
		notes.WriteString(markdown(note) + "\n\n")
	}
	room -= len(verdict) + notes.Len()

	var unseen, images, objects []string
	for _, u := range d.Unseen {
		unseen = append(unseen, "- "+markdown(unseenText(d, u))+"\n")
	}
	for _, row := range imageRows(d) {
		for i := range row {
			row[i] = markdownCell(row[i])
		}
		images = append(images, "| "+strings.Join(row, " | ")+" |\n")
	}
	for _, o := range d.Objects {
		objects = append(objects, markdownObject(d, o))
	}
	rule := strings.Repeat("|---", len(imageRows(d)[0])) + "|\n"
	first := fitted("**Images**\n\n"+images[0]+rule, images[1:], room/4, "image")
	last := fitted("**Could not be read or followed**\n\n", unseen, min(room/4, markdownUnseenBytes), "input")
	return verdict + first + fitted("", objects, room-len(first)-len(last), "object") + last + notes.String()
}

// imageReference matches an image with a digest, and nothing that could end a code span or a cell.
var imageReference = regexp.MustCompile(`^[\w./:-]+@\w+:\w+$`)

// markdownCell puts an image with a digest in a code span, where its @ needs no invisible character and can be copied.
func markdownCell(text string) string {
	if len(text) <= markdownText && imageReference.MatchString(text) {
		return "`" + text + "`"
	}
	return markdown(text)
}

// fitted returns a header and those of the entries that fit in room, whole and in order, and counts the others. One that is
// too long does not keep out the shorter ones after it.
func fitted(header string, entries []string, room int, noun string) string {
	if len(entries) == 0 {
		return ""
	}
	room -= len(header) + markdownCountBytes
	kept := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
		if len(entry) > room {
			return true
		}
		room -= len(entry)
		return false
	})
	var text string
	if len(kept) > 0 {
		text = strings.TrimSuffix(header+strings.Join(kept, ""), "\n\n")
		text = strings.TrimSuffix(text, "\n") + "\n\n"
	}
	if omitted := len(entries) - len(kept); omitted > 0 {
		text += fmt.Sprintf("_And %s, for which there is no room here. Run `audit diff` to see all._\n\n", more(omitted, noun))
	}
	return text
}

func markdownObject(d *finding.Diff, o finding.ObjectChange) string {
	heading := "**" + markdown(o.Resource) + "** " + joinSet(", ", string(o.Change), markdown(whereabouts(d, o)))
	return heading + "\n\n" + fencedDiff(Lines(o.Diff)) + "\n\n"
}

// fencedDiff returns lines as a block of code. Only a run of backticks that is as long as the fence can close it.
func fencedDiff(lines string) string {
	longest, run := 2, 0
	for _, r := range lines {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "diff\n" + lines + fence
}
