package report

import (
	"maps"
	"slices"
	"strconv"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// htmlFindings is how many findings the page has. Those after htmlEntries are one line each, for the filter to find.
const htmlFindings = 50000

// fixed stands for the change of a finding that is gone.
const fixed finding.Change = "fixed"

// A pageFinding without Places is one line.
type pageFinding struct {
	Anchor, Names, Targets, Owners            string
	Level, Rule, Change, Message, About, Help string
	Tone                                      tone
	Open                                      bool
	Places                                    []pagePlace
	Shares                                    []pageShare
	Notes                                     []string
	Fixes                                     []pageFix
}

type pagePlace struct {
	Where, Label, Note string
	Line               int
	Excerpt            *excerpt
}

type pageShare struct{ Amount, Resource, Working, Where string }

type pageFix struct {
	Description string
	colouredDiff
}

type pageRule struct {
	ID       string
	Findings int
}

// findingsOfPage returns the findings in the page's order, with those that are fixed at the end.
func findingsOfPage(r *finding.Report) []*finding.Finding {
	findings := severestFirst(clustersFirst(r, selectFindings(r, anyFinding), func(f *finding.Finding) string { return f.Target }))
	if r.Comparison == nil {
		return findings
	}
	for _, f := range r.Fixed {
		f.Change = fixed
		findings = append(findings, &f)
	}
	return findings
}

// anchorOf returns the id of the element of a finding, by its position, or "" if the page has none.
func anchorOf(position int) string {
	if position >= htmlFindings {
		return ""
	}
	return "finding-" + strconv.Itoa(position+1)
}

func pageRules(findings []*finding.Finding) []pageRule {
	counts := map[string]int{}
	for _, f := range findings {
		counts[short(f.Rule)]++
	}
	var rules []pageRule
	for _, id := range slices.Sorted(maps.Keys(counts)) {
		rules = append(rules, pageRule{id, counts[id]})
	}
	return rules
}

func pageFindings(r *finding.Report, findings []*finding.Finding) listing[pageFinding] {
	return listOf(findings, htmlFindings, func(i int, f *finding.Finding) pageFinding {
		entry := pageFinding{
			Anchor: anchorOf(i), Level: string(f.Level), Rule: short(f.Rule), Change: string(f.Change), Tone: levelTone(f.Level),
			Message: sentence(f.Message), Targets: targetList(r, append([]string{f.Target}, f.Targets...)...),
		}
		if f.Change == fixed {
			entry.Tone = good
		}
		if f.Resource != nil {
			entry.Names = tabbed(f.Resource.Name, f.Resource.Namespace)
		}
		if i >= htmlEntries {
			entry.Message += " (" + sentence(joinSet(", ", fileLine(f.Location), aboutOf(r, f))) + ")"
			return entry
		}
		// A fix is what the reader came for, and only the first findings that fail have one.
		entry.Open = (i < htmlOpen || len(f.Fixes) > 0) && f.Level != finding.Note && fresh(f) && f.Change != fixed
		entry.explain(r, f)
		if f.Change != fixed {
			entry.advise(f)
		}
		return entry
	})
}

func (p *pageFinding) explain(r *finding.Report, f *finding.Finding) {
	p.About = sentence(aboutOf(r, f))
	p.Owners = sentence(ownerChain(f, 1))
	p.Places = []pagePlace{newPagePlace(anchored(f.Location), f.Label)}
	if f.Location.Note != "" || f.Location.Excerpt == "" {
		p.Places[0].Note = sentence(joinSet("; ", f.Field, f.Location.Note))
	}
	related, rest := head(relatedOf(f), maxRelated)
	for _, rel := range related {
		p.Places = append(p.Places, newPagePlace(rel.Location, rel.Message))
	}
	for _, s := range sharesOf(f.Overrun) {
		p.Shares = append(p.Shares, pageShare{short(s.Amount), short(s.Resource), short(s.Working), short(fileLine(s.Location))})
	}
	notes, restOfNotes := head(f.Notes, maxNotes)
	for _, note := range notes {
		p.Notes = append(p.Notes, prose(note))
	}
	if rest += restOfNotes; rest > 0 {
		p.Notes = append(p.Notes, "The JSON report has "+more(rest, "detail")+".")
	}
}

func (p *pageFinding) advise(f *finding.Finding) {
	p.Help = prose(f.Help)
	for _, fix := range f.Fixes {
		p.Fixes = append(p.Fixes, pageFix{prose(fix.Description), colourDiff(fix.Diff, htmlDiffLines)})
	}
}

func newPagePlace(l manifest.Location, label string) pagePlace {
	place := pagePlace{Where: short(l.String()), Label: sentence(label), Line: l.Line}
	if l.Excerpt != "" {
		place.Excerpt = new(excerptOf(l))
	}
	return place
}
