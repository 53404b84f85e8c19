package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

func (r *run) report() *finding.Report {
	in := r.target.Input
	report := &finding.Report{
		Version:  finding.FormatVersion,
		Summary:  finding.Summary{Files: in.Files, Objects: r.read, Skipped: len(in.Skipped)},
		Targets:  []string{r.target.Name},
		Findings: r.results.findings,
		Tables:   r.results.tables,
		Skipped:  in.Skipped,
		Rules:    r.engine.Rules(),
		Objects:  r.env.Inventory.Objects(),
		Lost:     slices.ContainsFunc(r.problems, func(p manifest.Problem) bool { return p.Lost }),
	}
	for _, p := range r.problems {
		if p.Object == nil || !isContext(p.Object) || p.Lost {
			report.Findings = append(report.Findings, r.fromProblem(p))
		}
	}
	if r.read == 0 && !in.MayBeEmpty {
		report.Findings = append(report.Findings, r.fromProblem(noObjects(in)))
	}
	report.Findings = ordered(report.Findings)
	report.SortRows()
	r.markIncomplete(&report.Tables)
	r.addDigests(report)
	report.SetTarget(r.target.Name)
	report.Recount()
	return report
}

func noObjects(in manifest.Input) manifest.Problem {
	return manifest.Problem{
		Rule:     manifest.RuleNoObjects,
		Message:  fmt.Sprintf("no Kubernetes object was read (files read: %d, files and documents skipped: %d)", in.Files, len(in.Skipped)),
		Location: manifest.Location{File: cmp.Or(in.First, "."), Line: 1},
	}
}

// ordered sorts findings, drops repeats, and gives those that would share an id one each.
func ordered(findings []finding.Finding) []finding.Finding {
	slices.SortFunc(findings, finding.Compare)
	findings = slices.CompactFunc(findings, func(a, b finding.Finding) bool { return finding.Compare(a, b) == 0 })
	seen := make(map[string]int, len(findings))
	for i := range findings {
		id := findings[i].ID
		if seen[id]++; seen[id] > 1 {
			findings[i].ID = hashID(id, strconv.Itoa(seen[id]))
		}
	}
	return findings
}

// markIncomplete applies what Rego cannot know: input that was not read, and evaluations that failed.
func (r *run) markIncomplete(tables *finding.Tables) {
	gaps := map[string][]finding.Gap{}
	add := func(namespace string, gap finding.Gap) {
		// Every row repeats the gaps of the whole target, so one of them has to stand for the rest.
		if namespace != "" || len(gaps[""]) == 0 {
			gaps[namespace] = append(gaps[namespace], gap)
		}
	}
	for _, p := range r.problems {
		if p.Lost {
			add("", finding.Gap{Reason: "unread-input", Message: "part of the input could not be read: " + p.Message, Location: p.Location})
		}
	}
	for _, f := range r.results.failures {
		add(f.namespace, f.gap)
	}
	if len(gaps) == 0 {
		return
	}
	for i := range tables.Reservations {
		row := &tables.Reservations[i]
		row.Incomplete = slices.Concat(row.Incomplete, gaps[""], gaps[row.Namespace])
		row.Complete = row.Complete && len(row.Incomplete) == 0
	}
	for i := range tables.Pools {
		pool := &tables.Pools[i]
		touched := slices.ContainsFunc(pool.Namespaces, func(name string) bool { return len(gaps[name]) > 0 })
		pool.Complete = pool.Complete && len(gaps[""]) == 0 && !touched
	}
}
