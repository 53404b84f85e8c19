package report

import (
	"html/template"

	"github.com/manifest-audit/audit/internal/finding"
)

// A pageChange is all that moved in one place for one reason. Only its first line gives the reason, so a filter keeps
// or drops them together.
type pageChange struct {
	Names, Targets string
	Tone           tone
	Moves          []pageMove
}

type pageMove struct {
	Text          string
	LostLimit     bool
	Before, After template.HTML
}

func pageChanges(r *finding.Report) listing[pageChange] {
	var runs [][]change
	for i, c := range changesOf(r) {
		if i == 0 || !c.repeats {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], c)
	}
	return listOf(runs, htmlEntries, func(_ int, run []change) pageChange {
		entry := pageChange{Tone: run[0].tone, Targets: targetList(r, run[0].target)}
		if run[0].sum != nil {
			entry.Names = tabbed(placeOf(run[0].sum).namespace)
		}
		for _, c := range run {
			move := newPageMove(c)
			if move.LostLimit && entry.Tone != bad {
				entry.Tone = doubt
			}
			entry.Moves = append(entry.Moves, move)
		}
		return entry
	})
}

// newPageMove draws a sum only against a limit. Without one the bars would say no more than the figures.
func newPageMove(c change) pageMove {
	move := pageMove{Text: sentence(c.text)}
	s := c.sum
	if s == nil || s.Limit == "" && s.LimitBefore == "" {
		return move
	}
	scale := max(rough(s.Before), rough(s.After), rough(s.Limit), rough(s.LimitBefore))
	before := gauge{key: s.Key, used: s.Before, limit: s.LimitBefore, incomplete: s.IncompleteBefore}
	after := gauge{key: s.Key, used: s.After, limit: s.Limit, incomplete: s.Incomplete}
	move.LostLimit = s.Limit == "" && s.NodePool == ""
	move.Before = drawBar(before, scale, []segment{{class: "others", size: rough(s.Before)}})
	move.After = drawBar(after, scale, []segment{{class: string(c.tone), size: rough(s.After)}})
	return move
}
