package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/constraint"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// maxReadingText is the most code points of a reading or an expression that a folded message quotes.
const maxReadingText = 120

// readingOf identifies what a constraint reads.
type readingOf struct{ target, snapshot, name string }

// oncePerReading makes one finding of the constraints that fail on the same reading. Advice stays apart from what is
// required, and what is new from what the base had, so that neither raises the version that the other asks for.
func oncePerReading(r *finding.Report, list []*finding.Finding) []*finding.Finding {
	type likeness struct {
		readingOf
		rule, targets string
		level         finding.Level
		change        finding.Change
	}
	var kept []*finding.Finding
	position := map[likeness]int{}
	groups := map[int][]*finding.Finding{}
	for _, f := range list {
		if f.Unmet == nil || f.Rule != "constraint/violated" && f.Rule != "constraint/advisory" {
			kept = append(kept, f)
			continue
		}
		key := likeness{readingOf{f.Target, f.Unmet.Snapshot, f.Unmet.Name}, f.Rule, strings.Join(f.Targets, "\x00"), f.Level, f.Change}
		if _, seen := position[key]; !seen {
			position[key] = len(kept)
			kept = append(kept, f)
		}
		groups[position[key]] = append(groups[position[key]], f)
	}
	passing := map[readingOf][]*finding.Constraint{}
	for i := range r.Constraints {
		if c := &r.Constraints[i]; c.Status == "pass" {
			key := readingOf{c.Target, c.Snapshot, c.Name}
			passing[key] = append(passing[key], c)
		}
	}
	for i, group := range groups {
		if first := group[0]; len(group) > 1 {
			kept[i] = foldUnmet(group, passing[readingOf{first.Target, first.Unmet.Snapshot, first.Unmet.Name}])
		}
	}
	return kept
}

// foldUnmet returns the first finding of a group, worded for them all. The others become its related places.
func foldUnmet(group []*finding.Finding, passing []*finding.Constraint) *finding.Finding {
	folded := *group[0]
	readings := failingReadings(group)
	subject := folded.Unmet.Name
	if folded.Subject != "" { // The target has several snapshots.
		subject += " in " + folded.Unmet.Snapshot
	}
	// Markdown cuts a long message, so the version comes before the lists.
	folded.Message = joinSet(". ",
		subject+" fails "+count(len(group), "constraint"),
		leastVersion(group, passing, readings),
		"Found: "+readingsText(readings),
		"Needed: "+demandsText(group))
	var others []manifest.Related
	var remediations, notes []string
	for i, f := range group {
		if i > 0 {
			others = append(others, manifest.Related{
				Message:  f.Unmet.Document + " needs " + quoted(f.Unmet.Expected),
				Location: manifest.Location{File: f.Location.File, Line: f.Location.Line, Column: f.Location.Column},
			})
		}
		if f.Unmet.Remediation != "" {
			remediations = append(remediations, f.Unmet.Remediation)
		}
		notes = append(notes, f.Notes...)
	}
	// A remedy belongs in the message, as it is in that of one constraint. Several would bury the version.
	remediations = distinctSorted(remediations)
	if len(remediations) == 1 {
		folded.Message += ". " + remediations[0]
		remediations = nil
	}
	folded.Notes = slices.Concat(remediations, distinctSorted(notes))
	folded.Related = slices.Concat(folded.Related, others)
	return &folded
}

func quoted(text string) string { return strconv.Quote(clip(text, maxReadingText)) }

// failingReadings returns each value that fails some constraint of a group.
func failingReadings(group []*finding.Finding) []finding.Reading {
	var readings []finding.Reading
	position := map[string]int{}
	for _, f := range group {
		for _, reading := range f.Unmet.Readings {
			i, seen := position[reading.Value]
			if !seen {
				position[reading.Value] = len(readings)
				readings = append(readings, reading)
			} else if reading.Count > readings[i].Count { // A recipe speaks of the GPU nodes alone.
				readings[i] = reading
			}
		}
	}
	return readings
}

// readingsText returns `"550.54.15" on gpu-1, gpu-2; "535.216.01" on gpu-3`.
func readingsText(readings []finding.Reading) string {
	readings, rest := head(readings, textSubrows)
	var parts []string
	for _, reading := range readings {
		text := joinSet(" on ", quoted(reading.Value), strings.Join(reading.Nodes, ", "))
		if named := len(reading.Nodes); named > 0 && reading.Count > named {
			text += " and " + more(reading.Count-named, "node")
		}
		parts = append(parts, text)
	}
	if rest > 0 {
		parts = append(parts, "and "+more(rest, "value"))
	}
	return strings.Join(parts, "; ")
}

// demandsText gives each distinct value once, with the first document that asks for it.
func demandsText(group []*finding.Finding) string {
	var values []string
	documents := map[string][]string{}
	for _, f := range group {
		value := f.Unmet.Expected
		if documents[value] == nil {
			values = append(values, value)
		}
		documents[value] = append(documents[value], f.Unmet.Document)
	}
	for i, value := range values {
		values[i] = quoted(value) + " (" + names(documents[value], 1) + ")"
	}
	return names(values, textRows)
}

// leastVersion returns a sentence on the version to move to, which must also keep the constraints that pass now. It is
// empty unless the readings are versions, and each constraint names one.
func leastVersion(group []*finding.Finding, passing []*finding.Constraint, readings []finding.Reading) string {
	var versions []constraint.Version
	for _, reading := range readings {
		v, err := constraint.ParseVersion(strings.TrimSpace(reading.Value))
		if err != nil {
			return ""
		}
		versions = append(versions, v)
	}
	var failing []constraint.Demand
	for _, f := range group {
		demand, ok := constraint.ParseDemand(f.Unmet.Expected)
		if !ok {
			return ""
		}
		failing = append(failing, demand)
	}
	all := slices.Clone(failing)
	for _, c := range passing {
		parse := constraint.ParseDemand
		if strings.HasPrefix(c.Document, "Chart/") {
			parse = constraint.ParseRangeDemand
		}
		if demand, ok := parse(c.Expected); ok {
			all = append(all, demand)
		}
	}
	if len(versions) == 0 {
		return ""
	}
	upgrade, canUpgrade := constraint.Least(all, slices.MinFunc(versions, constraint.Version.Compare))
	least, exists := constraint.Least(all, constraint.Version{})
	alone, existsAlone := constraint.Least(failing, constraint.Version{})
	switch {
	case canUpgrade && upgrade == least:
		return "The least version that clears them all is " + upgrade
	case canUpgrade:
		return "The least newer version that clears them all is " + upgrade
	case exists:
		return "Only an older version clears them all"
	case existsAlone:
		return "No version clears them all and keeps the constraints that pass now; without those, " + alone + " would"
	}
	return "No version clears them all"
}

// appliedRecipes are the recipes of one snapshot.
type appliedRecipes struct {
	snapshot string
	recipes  []string
}

func recipesBySnapshot(r *finding.Report) []appliedRecipes {
	var list []appliedRecipes
	for _, row := range r.Recipes {
		snapshot := inTarget(r, row.Target, row.Snapshot)
		if len(list) == 0 || list[len(list)-1].snapshot != snapshot {
			list = append(list, appliedRecipes{snapshot: snapshot})
		}
		// A resolved recipe seldom has a name.
		_, name, _ := strings.Cut(row.Document, "/")
		last := &list[len(list)-1]
		last.recipes = append(last.recipes, cmp.Or(name, row.Location.File))
	}
	return list
}

// How many of a snapshot's recipes are named without -v, and the room for them all in Markdown.
const (
	maxRecipesNamed      = 20
	markdownRecipesBytes = 800
)

func (t textWriter) recipes() {
	list, rest := head(recipesBySnapshot(t.report), t.limit(textRows))
	if len(list) == 0 {
		return
	}
	t.heading("Recipes that applied")
	for _, applied := range list {
		t.line("  ", sentence(applied.snapshot+": "+names(applied.recipes, t.limit(maxRecipesNamed))))
	}
	t.omitted("  ", rest, "snapshot", verboseTrail)
	t.line()
}

func (m markdownWriter) recipes() {
	list, rest := head(recipesBySnapshot(clustersOf(m.report)), markdownRows)
	m.section("### Recipes that applied\n\n", markdownRecipesBytes, len(list), rest, "snapshot", func(i int) string {
		return "- " + markdown(list[i].snapshot+": "+names(list[i].recipes, maxRecipesNamed)) + "\n"
	})
}
