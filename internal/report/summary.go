package report

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// verdict counts the findings: "2 errors, 1 note". After a comparison only the new and the worse count by level.
func verdict(r *finding.Report) string {
	levels := map[finding.Level]int{}
	unchanged := 0
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Change == finding.Unchanged {
			unchanged++
		} else {
			levels[f.Level]++
		}
	}
	qualifier := ""
	if r.Comparison != nil {
		qualifier = "new or worse "
	}
	var parts []string
	if levels[finding.Error]+levels[finding.Warning] == 0 {
		parts = append(parts, "no "+qualifier+"errors or warnings")
	}
	for _, level := range []finding.Level{finding.Error, finding.Warning, finding.Note} {
		if levels[level] > 0 {
			parts = append(parts, count(levels[level], qualifier+string(level)))
		}
	}
	if r.Comparison != nil {
		parts = append(parts, counted(tally{unchanged, "unchanged"}, tally{len(r.Fixed), "fixed"})...)
	}
	return strings.Join(append(parts, counted(tally{len(r.Waived), "waived"})...), ", ")
}

type tally struct {
	n    int
	what string
}

// counted words the tallies that are not zero.
func counted(tallies ...tally) []string {
	var parts []string
	for _, t := range tallies {
		if t.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", t.n, t.what))
		}
	}
	return parts
}

// scope says what was read and what each area covered. It names the areas that had nothing to check too, so that a
// clean run that looked at the wrong files shows.
func scope(r *finding.Report) string {
	read := fmt.Sprintf("%s, %d skipped", count(r.Summary.Files, "file"), r.Summary.Skipped)
	if len(r.Targets) > 1 {
		read = count(len(r.Targets), "target") + ", " + read
	}
	var covered, absent []string
	for _, a := range areas(r) {
		text := count(a.n, a.what)
		if doubts := counted(a.doubts...); len(doubts) > 0 {
			text += " (" + strings.Join(doubts, ", ") + ")"
		}
		if a.n > 0 {
			covered = append(covered, text)
		} else {
			absent = append(absent, a.what+"s")
		}
	}
	if last := len(absent) - 1; last > 0 {
		covered = append(covered, "no "+strings.Join(absent[:last], ", ")+" or "+absent[last])
	} else if last == 0 {
		covered = append(covered, "no "+absent[0])
	}
	return fmt.Sprintf("%s (%s): %s", count(r.Summary.Objects, "object"), read, strings.Join(covered, ", "))
}

type area struct {
	tally
	doubts []tally
}

func areas(r *finding.Report) []area {
	var incomplete, quotas, applications, unevaluated, invalid int
	for i := range r.Reservations {
		row := &r.Reservations[i]
		quotas += len(row.Quotas)
		if !row.Complete {
			incomplete++
		}
		for j := range row.Contributors {
			if row.Contributors[j].Declared {
				applications++
			}
		}
		for _, gap := range row.Incomplete {
			if gap.Declared {
				unevaluated++
			}
		}
	}
	statuses := map[tone]int{}
	for i := range r.Constraints {
		statuses[statusTone(r.Constraints[i].Status)]++
	}
	for i := range r.Graphs {
		if !r.Graphs[i].Valid {
			invalid++
		}
	}
	list := []area{
		{tally{len(r.Reservations), "namespace"}, []tally{{incomplete, "incomplete"}}},
		{tally: tally{quotas, "quota"}},
		{tally: tally{len(r.Sidecars), "sidecar"}},
		{tally{len(r.Constraints), "constraint"}, []tally{{statuses[bad], "failed"}, {statuses[doubt], "undecided"}}},
		{tally{applications + unevaluated, "application"}, []tally{{unevaluated, "not evaluated"}}},
	}
	if len(r.Pools) > 0 {
		list = append(list, area{tally: tally{len(r.Pools), "tenant pool"}})
	}
	return append(list, area{tally{len(r.Graphs), "graph"}, []tally{{invalid, "invalid"}}})
}

// runTone is bad if the run fails, and good only if it has no warning either.
func runTone(r *finding.Report, opts Options) tone {
	result := good
	for i := range r.Findings {
		f := &r.Findings[i]
		if opts.fails(f) {
			return bad
		}
		if (f.Level != finding.Note || f.Rule == finding.RuleLoosened) && f.Change != finding.Unchanged {
			result = doubt
		}
	}
	return result
}
