package run

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// A loosening is one edit to the configuration that makes the audit more lenient.
type loosening struct {
	at config.Place
	// edit says what was done, and effect what that hides.
	edit, effect string
}

// loosenings returns the findings of config/loosened.
func (j *Job) loosenings(before past, after compare.State, earlier earlierWaivers, drops []drop) []finding.Finding {
	was := before.config
	level := was.Level(finding.RuleLoosened)
	if level == config.Off {
		return nil
	}
	all := slices.Concat(
		j.loweredFailOn(was, after.Report),
		j.loweredLevels(was, after),
		j.widerWaivers(earlier, before.Report, after.Report),
		j.droppedInputs(drops),
		j.droppedPolicies(was),
		j.addedStandIns(was),
		j.droppedNodePools(was, after.Formerly),
	)
	var findings []finding.Finding
	seen := map[string]bool{}
	for _, l := range all {
		if seen[l.edit] {
			continue
		}
		seen[l.edit] = true
		f := configFinding(after.Report, finding.RuleLoosened, l.edit, 1, l.at, "this change "+l.edit+", "+l.effect)
		f.Level = cmp.Or(level, f.Level)
		f.Change = finding.New
		if f.Location.File == "" {
			f.Location = manifest.Location{File: j.tree.ReportPath(was.File), Line: 1, Note: "the change deletes this file"}
		}
		findings = append(findings, f)
	}
	return findings
}

// affecting words what an edit does to this run's findings. The verb is in the singular.
func affecting(verb string, findings []finding.Finding) string {
	switch len(findings) {
	case 0:
		return "which " + verb + " no finding today"
	case 1:
		return fmt.Sprintf("which %s 1 finding: %s", verb, findings[0].Message)
	}
	return fmt.Sprintf("which %s %d findings, such as: %s", verb, len(findings), slices.MinFunc(findings, finding.Compare).Message)
}

func (j *Job) loweredFailOn(was *config.Config, r *finding.Report) []loosening {
	then, now := cmp.Or(was.FailOn, finding.Error), cmp.Or(j.Config.FailOn, finding.Error)
	if then == config.Never || now != config.Never && now.Rank() <= then.Rank() {
		return nil
	}
	passing := slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool { return !f.Fails(then) || f.Fails(now) })
	return []loosening{{j.Config.Place("failOn"), fmt.Sprintf("takes failOn from %s to %s", then, now), affecting("passes", passing)}}
}

// loweredLevels gives one loosening for each entry of rules that lowers some, and for each removed entry that raised some.
func (j *Job) loweredLevels(was *config.Config, after compare.State) []loosening {
	var found []loosening
	lowered := map[string][]string{}
	for _, rule := range after.Report.Rules {
		then, now := was.LevelEntry(rule.ID), j.Config.LevelEntry(rule.ID)
		if cmp.Or(now.Level, rule.Level).Rank() >= cmp.Or(then.Level, rule.Level).Rank() {
			continue
		}
		l := loosening{at: now.At, edit: fmt.Sprintf("lowers %s to %s", now.Rule, now.Level)}
		switch unedited := func(r config.RuleLevel) bool { return r.Rule == now.Rule && r.Level == now.Level }; {
		case now.Rule == "" || slices.ContainsFunc(was.Rules, unedited):
			l = loosening{at: j.Config.Place("rules"), edit: fmt.Sprintf("no longer sets %s to %s", then.Rule, then.Level)}
		case now.Level == config.Off:
			l.edit = fmt.Sprintf("switches %s off", now.Rule)
		}
		if lowered[l.edit] == nil {
			found = append(found, l)
		}
		lowered[l.edit] = append(lowered[l.edit], rule.ID)
	}
	for i, l := range found {
		affected := slices.DeleteFunc(slices.Concat(after.Report.Findings, after.Off), func(f finding.Finding) bool {
			return !slices.Contains(lowered[l.edit], f.Rule)
		})
		found[i].effect = affecting("plays down", affected)
		if strings.HasSuffix(l.edit, " off") {
			found[i].effect = affecting("hides", affected)
		}
		// A rule of the user's that is off is not run at all.
		if len(affected) == 0 && slices.ContainsFunc(lowered[l.edit], func(id string) bool { return strings.HasPrefix(id, "policy/") }) {
			found[i].effect = "which affects whatever that rule would find"
		}
	}
	return found
}

func (j *Job) widerWaivers(earlier earlierWaivers, before, after *finding.Report) []loosening {
	matching := j.waiverMatcher()
	byWaiver := func(r *finding.Report) map[int][]finding.Finding {
		waived := map[int][]finding.Finding{}
		for _, w := range r.Waived {
			for _, i := range matching(&w.Finding) {
				waived[i] = append(waived[i], w.Finding)
			}
		}
		return waived
	}
	then, now := byWaiver(before), byWaiver(after)
	var found []loosening
	for i, w := range j.Config.Waivers {
		if w.Expired(j.Now) || earlier.any(w, func(old config.Waiver) bool { return old.Outlasts(w) && isNoLarger(w, old, then[i]) }) {
			continue
		}
		l := loosening{w.Place("rule"), "adds a waiver of " + w.String(), affecting("hides", now[i])}
		switch {
		case earlier.any(w, func(old config.Waiver) bool { return isNoLarger(w, old, then[i]) }):
			l.at = w.Place("expires")
			l.edit = fmt.Sprintf("extends the waiver of %s until %s", w, cmp.Or(w.Expires, "further notice"))
		case earlier.any(w, func(config.Waiver) bool { return true }):
			l.at = w.Place("upTo")
			l.edit = fmt.Sprintf("widens the waiver of %s to %s", w, cmp.Or(w.UpTo, "any size"))
		}
		found = append(found, l)
	}
	return found
}

// isNoLarger reports whether a waiver's size is within an older one's. One without a size was as large as what it waived.
func isNoLarger(w, old config.Waiver, waived []finding.Finding) bool {
	switch {
	case w.UpTo == "":
		return old.UpTo == ""
	case old.UpTo != "":
		return old.Allows(w.UpTo)
	}
	return slices.ContainsFunc(waived, func(f finding.Finding) bool {
		return config.Waiver{UpTo: f.Overrun.Used}.Allows(w.UpTo)
	})
}

func (j *Job) droppedInputs(drops []drop) []loosening {
	var found []loosening
	for _, d := range drops {
		if d.harmless {
			continue
		}
		if d.field == "destination" {
			found = append(found, j.editedDestination(d))
			continue
		}
		l := loosening{at: j.Config.Place(d.field), edit: fmt.Sprintf("drops %s from %s", d.path, d.field)}
		i := slices.IndexFunc(j.Config.Targets, func(t config.Target) bool { return t.Name == d.target })
		switch {
		case d.field == "exclude":
			l = loosening{at: d.at, edit: "excludes " + d.path}
		case d.removed == DefaultTarget && len(j.Config.Targets) > 0:
			l = loosening{at: j.Config.Place("targets"), edit: "narrows the audit of " + d.path + " to its targets"}
		case d.removed != "":
			l = loosening{at: j.Config.Place("targets"), edit: fmt.Sprintf("drops target %q with %s", d.removed, d.path)}
		case i >= 0:
			l.at = j.Config.Place("targets", i, d.field)
			l.edit += fmt.Sprintf(" of target %q", d.target)
		}
		l.effect = "so " + d.files[0] + " is no longer audited"
		if d.field == "values" {
			l.at = j.Config.Place("targets", i, "charts")
			l.effect = "so " + d.files[0] + " is audited without it"
		}
		if len(d.files) > 1 {
			l.effect = fmt.Sprintf("so %d files are no longer audited, such as %s", len(d.files), d.files[0])
		}
		found = append(found, l)
	}
	return found
}

func (j *Job) editedDestination(d drop) loosening {
	l := loosening{at: j.Config.Place("targets"), edit: fmt.Sprintf("drops target %q", d.removed)}
	if d.removed == DefaultTarget {
		l.edit = "narrows the audit to its targets"
	}
	if i := slices.IndexFunc(j.Config.Targets, func(t config.Target) bool { return t.Name == d.target }); i >= 0 {
		l = loosening{at: j.Config.Place("targets", i, "destination"), edit: fmt.Sprintf("edits the destination of target %q", d.target)}
	}
	l.effect = "so " + d.objects[0] + " is no longer audited as it was"
	if len(d.objects) > 1 {
		l.effect = fmt.Sprintf("so %d objects are no longer audited as they were, such as %s", len(d.objects), d.objects[0])
	}
	return l
}

// addedStandIns gives a loosening for each remote that is newly read from a copy, or from another one. What is audited is
// then no longer what the cluster pulls. A copy that has moved is the same copy.
func (j *Job) addedStandIns(was *config.Config) []loosening {
	var found []loosening
	for i, s := range j.Config.Sources {
		stood := func(old config.Source) bool {
			return remote.SameURL(old.URL, s.URL) && (source.RealPath(old.Path.Name) == source.RealPath(s.Path.Name) || !j.isReadable(old.Path))
		}
		if slices.ContainsFunc(was.Sources, stood) {
			continue
		}
		edit := fmt.Sprintf("makes %s stand in for %s", j.tree.ReportPath(s.Path.Name), remote.Printable(s.URL))
		found = append(found, loosening{j.Config.Place("sources", i, "path"), edit, "so that is audited in place of whatever version is asked for"})
	}
	return found
}

// droppedNodePools gives a loosening for each target that had pools and has none. Only a declaration allows an error
// about placement. Other edits to pools describe another cluster, and are judged by its findings.
func (j *Job) droppedNodePools(was *config.Config, formerly map[string]string) []loosening {
	const effect = "so pods that do not fit the nodes are no longer an error"
	earlier := j.targetsUnder(was)
	var found []loosening
	for _, now := range j.Targets {
		var then config.Target
		if i := slices.IndexFunc(earlier, func(t config.Target) bool { return t.Name == cmp.Or(formerly[now.Name], now.Name) }); i >= 0 {
			then = earlier[i]
		}
		if len(was.NodePoolsOf(then)) == 0 || len(j.Config.NodePoolsOf(now)) > 0 {
			continue
		}
		l := loosening{j.Config.Place("nodePools"), "drops nodePools", effect}
		if len(then.NodePools) > 0 {
			i := slices.IndexFunc(j.Config.Targets, func(t config.Target) bool { return t.Name == now.Name })
			l = loosening{j.Config.Place("targets", i, "nodePools"), fmt.Sprintf("drops the nodePools of target %q", now.Name), effect}
		}
		found = append(found, l)
	}
	// Without targets, one audit of all the paths takes the place of those that had pools.
	if len(j.Paths) == 0 && len(j.Config.Targets) == 0 && len(j.Config.NodePools) == 0 {
		for _, then := range was.Targets {
			if len(then.NodePools) > 0 {
				found = append(found, loosening{j.Config.Place("targets"), fmt.Sprintf("drops the nodePools of target %q", then.Name), effect})
			}
		}
	}
	return found
}

// losesFile reports whether some file of rules or data at or below a path is in none of the kept paths.
func (j *Job) losesFile(path string, kept []config.Path) bool {
	resolved := source.RealPath(path)
	if slices.ContainsFunc(kept, func(other config.Path) bool { return dirs.Contains(source.RealPath(other.Name), resolved) }) {
		return false
	}
	entries, err := j.tree.From(path).ReadDir(resolved)
	if err != nil {
		return slices.Contains([]string{".rego", ".json", ".yaml", ".yml"}, filepath.Ext(path)) && !strings.HasSuffix(path, "_test.rego")
	}
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Type()&fs.ModeSymlink != 0 || j.losesFile(filepath.Join(path, entry.Name()), kept)
	})
}

func (j *Job) droppedPolicies(was *config.Config) []loosening {
	var found []loosening
	dropped := func(field string, then, now []config.Path, effect string) {
		for _, path := range then {
			if j.isReadable(path) && j.losesFile(path.Name, now) {
				found = append(found, loosening{j.Config.Place(field), fmt.Sprintf("drops %s from %s", j.tree.ReportPath(path.Name), field), effect})
			}
		}
	}
	now := j.Config
	dropped("policies", was.Policies, slices.Concat(now.Policies, config.Paths(j.Policy.Paths...)), "so its rules no longer run")
	if len(now.Policies) == 0 {
		return found
	}
	dropped("data", was.Data, slices.Concat(now.Data, config.Paths(j.Policy.Data...)), "so the policies no longer see it")
	if now.AllNamespaces {
		return found
	}
	packages := func(c *config.Config) []string {
		if len(c.PolicyNamespaces) == 0 {
			return []string{"main"}
		}
		return c.PolicyNamespaces
	}
	if was.AllNamespaces {
		return append(found, loosening{now.Place("allNamespaces"), "drops allNamespaces", "so only the rules of " + strings.Join(packages(now), ", ") + " run"})
	}
	for _, name := range packages(was) {
		if len(was.Policies) > 0 && !slices.ContainsFunc(packages(now), func(glob string) bool { return config.Glob(glob).Match(name) }) {
			found = append(found, loosening{now.Place("policyNamespaces"), "drops " + name + " from policyNamespaces", "so its rules no longer run"})
		}
	}
	return found
}
