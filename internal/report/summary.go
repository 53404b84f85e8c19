package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// verdict counts the findings, and the namespaces that were not fully counted.
func verdict(r *finding.Report) string {
	extent := shortfallOf(r).extent()
	if n := uncountedChanges(r); extent == "" && n > 0 {
		extent = count(n, "change") + " not counted"
	}
	switch {
	case extent == "":
		return findingCounts(r)
	case slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Level != finding.Note && fresh(&f) }):
		return findingCounts(r) + ", and " + extent
	}
	return findingCounts(r) + ", but " + extent
}

func uncountedChanges(r *finding.Report) int {
	if r.Comparison == nil {
		return 0
	}
	return len(unknownChanges(r))
}

// liftsLimits reports whether the change leaves a key without its quota.
func liftsLimits(r *finding.Report) bool {
	return r.Comparison != nil && slices.ContainsFunc(r.RemovedLimits, func(limit finding.RemovedLimit) bool { return len(limit.Keys) > 0 })
}

// afterVerdict returns the rest of the closing line.
func afterVerdict(r *finding.Report) string {
	missed := shortfallOf(r)
	if !missed.incomplete() && uncountedChanges(r) == 0 {
		return " in " + scope(r)
	}
	return ", in " + joinSet(". ", scope(r), missed.advice())
}

// findingCounts returns "2 errors, 1 note". After a comparison only the new and the worse count by level.
func findingCounts(r *finding.Report) string {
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

// scope says what was read, how much of it was followed, and what each area found to check.
func scope(r *finding.Report) string {
	r = clustersOf(r)
	read := append([]string{count(r.Summary.Files, "file")}, counted(tally{r.Summary.Skipped, "skipped"})...)
	if len(r.Targets) > 1 {
		read = slices.Insert(read, 0, count(len(r.Targets), "target"))
	}
	covered := followedByKind(r)
	for _, a := range areas(r) {
		text := count(a.n, a.what)
		if doubts := counted(a.doubts...); len(doubts) > 0 {
			text += " (" + strings.Join(doubts, ", ") + ")"
		}
		if a.n > 0 {
			covered = append(covered, text)
		}
	}
	objects := fmt.Sprintf("%s (%s)", count(r.Summary.Objects, "object"), strings.Join(read, ", "))
	return joinSet(": ", objects, strings.Join(covered, ", "))
}

type area struct {
	tally
	doubts []tally
}

func areas(r *finding.Report) []area {
	var quotas, applications, unevaluated, invalid int
	for i := range r.Reservations {
		row := &r.Reservations[i]
		quotas += len(row.Quotas)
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
	return []area{
		{tally: tally{len(r.Reservations), "namespace"}},
		{tally: tally{quotas, "quota"}},
		{tally: tally{len(r.ClusterQuotas), "cluster quota"}},
		{tally: tally{len(r.Sidecars), "sidecar"}},
		{tally{len(r.Constraints), "constraint"}, []tally{{statuses[bad], "failed"}, {statuses[doubt], "undecided"}}},
		{tally{applications + unevaluated, "application"}, []tally{{unevaluated, "not evaluated"}}},
		{tally: tally{len(r.Pools), "tenant pool"}},
		{tally: tally{len(r.NodePools), "node pool"}},
		{tally{len(r.Graphs), "graph"}, []tally{{invalid, "invalid"}}},
	}
}

// runTone is bad if the run fails, and good only if it has no warning either, saw everything and lifts no limit.
func runTone(r *finding.Report, opts Options) tone {
	result := good
	if !sawEverything(r) || uncountedChanges(r) > 0 || liftsLimits(r) {
		result = doubt
	}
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
