package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// markdownKeys is how many more keys follow the change of a sum.
const markdownKeys = 6

func (m markdownWriter) changes() {
	if m.report.Comparison == nil {
		return
	}
	base := markdown(clip(m.report.Base, 100))
	changes := changesOf(m.report)
	if len(changes) == 0 {
		fmt.Fprintf(m.w, "%s.\n\n", asFarAsSeen(m.report, "No total, sidecar or constraint changed since "+base))
	}
	changes, rest := pickChanges(withOtherKeys(forReviewer(changes)), markdownChanges)
	m.section("### Changes since "+base+"\n\n", markdownChangesBytes, len(changes), rest, "change", func(i int) string {
		c := changes[i]
		item := markdown(strings.TrimSuffix(c.text, c.retold)) + "\n"
		if c.tone == bad || c.tone == doubt {
			item = c.tone.emoji() + " " + item
		}
		if len(c.also) > 0 {
			lead := "  - also "
			if c.sum.Figure != "" {
				lead += "the " + string(c.sum.Figure) + " of "
			}
			item += lead + markdown(joinFirst(c.also, markdownKeys)) + "\n"
		}
		return "- " + item
	})
}

// forReviewer leaves out the minor and the implied changes, unless they are all there is.
func forReviewer(changes []change) []change {
	if major := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.minor() || c.isImplied }); len(major) > 0 {
		return major
	}
	for i := range changes {
		changes[i].isWanted = !changes[i].isAside
	}
	return changes
}

func joinFirst(movements []string, limit int) string {
	movements, rest := head(movements, limit)
	if rest > 0 {
		movements = append(slices.Clip(movements), "and "+more(rest, "key"))
	}
	return strings.Join(movements, "; ")
}

// withOtherKeys folds into the change of a sum those of its namespace's other keys that have no cause of their own. One
// edit moves five or six keys. A key that is over its limit keeps its line.
func withOtherKeys(changes []change) []change {
	var folded []change
	for _, c := range changes {
		i := len(folded) - 1
		for i >= 0 && isSamePlace(folded[i], c) && !explains(folded[i], c) {
			i--
		}
		if i < 0 || !isSamePlace(folded[i], c) || isOver(c.sum) {
			folded = append(folded, c)
			continue
		}
		folded[i].also = append(folded[i].also, c.sum.Key+" "+movement(c.sum))
	}
	return folded
}

func isSamePlace(a, b change) bool {
	return a.sum != nil && b.sum != nil && placeOf(a.sum) == placeOf(b.sum) && nameOfSum(a.sum) == nameOfSum(b.sum) && a.minor() == b.minor()
}

// explains reports whether one change has all the causes of another, and its doubts.
func explains(first, second change) bool {
	isOwn := func(cause finding.Cause) bool {
		return !slices.ContainsFunc(first.sum.Causes, func(told finding.Cause) bool { return told.Resource == cause.Resource })
	}
	return first.sum.Figure == second.sum.Figure && first.sum.Why == second.sum.Why && !slices.ContainsFunc(second.sum.Causes, isOwn)
}

func isOver(c *finding.SumChange) bool { return c.Limit != "" && compareAmounts(c.After, c.Limit) > 0 }

// moved returns the namespaces and cluster quotas that a comparison has news of. A tenant pool goes by its root.
func moved(r *finding.Report) map[place]bool {
	places := map[place]bool{}
	for _, c := range movedSums(r) {
		places[placeOf(&c)] = true
	}
	for _, w := range r.WorkloadChanges {
		places[place{w.Target, w.Namespace}] = true
	}
	for _, limit := range r.RemovedLimits {
		places[place{limit.Target, limit.Namespace}] = true
	}
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Overrun != nil && fresh(f) {
			for _, target := range append([]string{f.Target}, f.Targets...) {
				places[place{target, f.Overrun.Namespace}] = true
			}
		}
	}
	unknown := uncountedSubjects(r)
	for i := range r.Reservations {
		row := &r.Reservations[i]
		for _, gap := range row.Incomplete {
			if unknown[[2]string{row.Target, gap.Subject()}] {
				places[place{row.Target, row.Namespace}] = true
			}
		}
	}
	return places
}
