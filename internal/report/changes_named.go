package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// These are the changes that name an object, and have no figure to show.

// subjectsNamed is how many subjects a joined change names. No change is joined from so few.
const subjectsNamed = 3

// alike holds the parts of a change that others may share but for the subject.
type alike struct {
	// The predicate follows a list of subjects.
	lead, subject, predicate string
	// detail ends the sentence if all share it, and otherwise summary does.
	detail, summary string
}

// joinAlike tells as one the changes that differ only in their subject, as when an edit reaches forty releases.
func joinAlike(changes []change) []change {
	keyOf := func(c change) alike {
		return alike{lead: c.alike.lead, predicate: c.alike.predicate, summary: c.alike.summary}
	}
	groups := map[alike][]*alike{}
	for _, c := range changes {
		if c.alike != nil && !c.isEcho {
			groups[keyOf(c)] = append(groups[keyOf(c)], c.alike)
		}
	}
	var joined []change
	for _, c := range changes {
		if c.alike == nil || c.isEcho || len(groups[keyOf(c)]) <= subjectsNamed {
			joined = append(joined, c)
		} else if group := groups[keyOf(c)]; group[0] == c.alike {
			c.text = sentenceOf(group)
			joined = append(joined, c)
		}
	}
	return joined
}

func sentenceOf(group []*alike) string {
	first := group[0]
	ending := first.detail
	subjects := make([]string, len(group))
	for i, each := range group {
		subjects[i] = each.subject
		if each.detail != first.detail {
			ending = first.summary
		}
	}
	return first.lead + names(subjects, subjectsNamed) + first.predicate + ending
}

// unknownChanges gives one sentence to a change that several targets have.
func unknownChanges(r *finding.Report) []change {
	withoutTarget := func(u finding.UnknownChange) [4]string {
		return [4]string{u.Resource, string(u.Change), u.Message, fileLine(u.Location)}
	}
	targets := map[[4]string][]string{}
	for _, u := range r.UnknownChanges {
		targets[withoutTarget(u)] = append(targets[withoutTarget(u)], u.Target)
	}
	var changes []change
	for _, u := range r.UnknownChanges {
		sharing := targets[withoutTarget(u)]
		if sharing[0] != u.Target {
			continue
		}
		c := change{target: u.Target, tone: doubt}
		if len(sharing) > 1 {
			c.target = ""
		}
		one, many := verbsOf(u.Change)
		cause := cmp.Or(remedies()[u.Reason].cause, u.Reason)
		c.alike = &alike{
			lead: inTarget(r, names(sharing, fleetNamed), ""), subject: subjectOf(u), predicate: " " + many + "; their effect is not counted, because ",
			detail: atBase(u) + u.Message + cureAtBase(u), summary: "of " + cause + cureAtBase(u),
		}
		c.text = c.alike.lead + subjectOf(u) + " " + one + "; its effect is not counted, because " + atBase(u) + aboutItself(u) + cureAtBase(u)
		changes = append(changes, c)
	}
	return changes
}

// subjectOf does not say of a kustomization that it changed, since the edit may be in an overlay that reads it.
func subjectOf(u finding.UnknownChange) string {
	if u.Change == finding.Changed && strings.HasPrefix(path.Base(u.Resource), "kustomization.y") {
		return "a build of " + u.Resource
	}
	return u.Resource
}

// uncountedSubjects returns the target and the resource of each unknown change.
func uncountedSubjects(r *finding.Report) map[[2]string]bool {
	subjects := map[[2]string]bool{}
	for _, u := range r.UnknownChanges {
		subjects[[2]string{u.Target, u.Resource}] = true
	}
	return subjects
}

func verbsOf(fate finding.Fate) (one, many string) {
	if fate == finding.Changed {
		return string(fate), string(fate)
	}
	return "was " + string(fate), "were " + string(fate)
}

func atBase(u finding.UnknownChange) string {
	if u.AtBase && u.Change != finding.Removed {
		return "at the base "
	}
	return ""
}

// cureAtBase gives the one cure that no finding of the run does.
func cureAtBase(u finding.UnknownChange) string {
	if u.AtBase && u.Reason == manifest.GapNotFetched {
		return "; run audit fetch --base"
	}
	return ""
}

// aboutItself returns the message of a gap for a sentence that has named its object.
func aboutItself(u finding.UnknownChange) string {
	message := strings.TrimPrefix(cmp.Or(u.Message, u.Reason), u.Resource+": ")
	message = strings.TrimPrefix(message, u.Resource+" is not counted: ")
	if rest, found := strings.CutPrefix(message, u.Resource+" "); found {
		return "it " + rest
	}
	return strings.Replace(message, " "+u.Resource+": ", " it: ", 1)
}

func removedLimits(r *finding.Report) []change {
	var changes []change
	for _, limit := range r.RemovedLimits {
		keys := strings.Join(slices.SortedFunc(slices.Values(limit.Keys), compareKeys), ", ")
		c := change{text: inTarget(r, limit.Target, limit.Resource), target: limit.Target, tone: doubt}
		switch {
		case limit.Change == finding.Changed:
			c.text += " no longer limits " + keys
		case keys == "":
			c.text += " was removed; other quotas limit its keys"
			c.tone = neutral
		default:
			c.text += " was removed, and no longer limits " + keys
		}
		changes = append(changes, c)
	}
	return changes
}

// uncheckedChanges lists the earlier errors and warnings that are gone although they are not fixed.
func uncheckedChanges(r *finding.Report) []change {
	var changes []change
	for i := range r.Unchecked {
		u := &r.Unchecked[i]
		if u.Level == finding.Note {
			continue
		}
		lead, message := string(u.Why)+", and not fixed: "+u.Rule+": ", standalone(r, &u.Finding)
		changes = append(changes, change{
			text: lead + message, target: u.Target, tone: doubt, alike: &alike{lead: lead, subject: message},
			isEcho: u.Rule == manifest.RuleNotFetched && len(r.UnknownChanges) > 0,
		})
	}
	return changes
}

// workloadChanges names the workloads that came or went, but for those that another change names.
func workloadChanges(r *finding.Report, sums []change) []change {
	told := uncountedSubjects(r)
	for _, c := range sums {
		if c.minor() || c.isImplied || c.repeats || c.sum.Figure != "" {
			continue
		}
		causes, _ := head(causesOf(c.sum), maxCauses)
		for _, cause := range causes {
			told[[2]string{c.target, cause.Resource}] = true
		}
	}
	var changes []change
	for _, w := range r.WorkloadChanges {
		if told[[2]string{w.Target, w.Resource}] {
			continue
		}
		one, many := verbsOf(w.Change)
		changes = append(changes, change{
			text: inTarget(r, w.Target, w.Resource) + " " + one, target: w.Target, tone: neutral,
			alike: &alike{lead: inTarget(r, w.Target, ""), subject: w.Resource, predicate: " " + many},
		})
	}
	return changes
}
