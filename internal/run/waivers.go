package run

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/source"
)

const ruleUnusedWaiver = "config/unused-waiver"

// applyWaivers moves the findings that a waiver covers to r.Waived, and returns the findings about the waivers.
func (j *Job) applyWaivers(r *finding.Report) []finding.Finding {
	waivers := j.Config.Waivers
	if len(waivers) == 0 {
		return nil
	}
	matching := j.waiverMatcher()
	used := make([]bool, len(waivers))
	reported := r.Findings[:0]
	for _, f := range r.Findings {
		matches := matching(&f)
		for _, i := range matches {
			used[i] = true
		}
		if covering := j.covering(matches, &f); len(covering) > 0 {
			r.Waived = append(r.Waived, finding.Waived{Finding: f, Waiver: finding.Waiver{Reason: covering[0].Reason, Expires: covering[0].Expires}})
			continue
		}
		for _, i := range matches {
			f.Notes = append(slices.Clip(f.Notes), fmt.Sprintf("the waiver at %s covers only up to %s", waivers[i].Place("upTo").Location(), waivers[i].UpTo))
		}
		reported = append(reported, f)
	}
	r.Findings = reported
	var findings []finding.Finding
	twins := map[string]int{}
	for i, w := range waivers {
		twins[w.String()]++
		switch nth := twins[w.String()]; {
		case w.Expired(j.Now):
			message := fmt.Sprintf("the waiver of %s expired on %s and no longer applies", w, w.Expires)
			findings = append(findings, configFinding(r, "config/expired-waiver", w.String(), nth, w.Place("expires"), message))
		case !used[i] && j.sawAllOf(w) && !j.awaitsBase(w, r.Rules):
			message := fmt.Sprintf("the waiver of %s matches no finding", w)
			findings = append(findings, configFinding(r, ruleUnusedWaiver, w.String(), nth, w.Place("rule"), message))
		}
	}
	return findings
}

// waiverMatcher returns a function that gives the indexes of the waivers in force whose globs match a finding.
func (j *Job) waiverMatcher() func(*finding.Finding) []int {
	index, dir := config.NewWaiverIndex(j.Config.Waivers), source.RealPath(j.Config.Dir)
	return func(f *finding.Finding) []int {
		matches := index.Matching(config.Subject{Finding: f, File: j.relativeTo(dir, f.Location.File), Family: j.identify(f.Target).Family})
		return slices.DeleteFunc(matches, func(i int) bool { return j.Config.Waivers[i].Expired(j.Now) })
	}
}

// covering returns those of the matching waivers that are large enough for the finding.
func (j *Job) covering(matches []int, f *finding.Finding) []config.Waiver {
	var covering []config.Waiver
	for _, i := range matches {
		if w := j.Config.Waivers[i]; f.Overrun == nil || w.Allows(f.Overrun.Used) {
			covering = append(covering, w)
		}
	}
	return covering
}

// noteWaivers writes each waived overrun's reason into the row of its quota or pool.
func noteWaivers(r *finding.Report) {
	// A pool's budget has no quota, and a cluster quota no namespace.
	type limit struct{ target, namespace, quota, key string }
	waivers := map[limit]*finding.Waiver{}
	for _, w := range r.Waived {
		if w.Overrun == nil || w.IsOfPlacement() {
			continue
		}
		at := limit{target: w.Target, namespace: w.Overrun.Namespace, key: w.Overrun.Key}
		if w.Resource != nil && w.Resource.Kind == "ResourceQuota" || w.Resource.IsClusterQuota() {
			at.quota = w.Resource.Name
		}
		waivers[at] = &w.Waiver
	}
	if len(waivers) == 0 {
		return
	}
	note := func(target, namespace string, quota finding.Quota) {
		for i, use := range quota.Usage {
			quota.Usage[i].Waiver = waivers[limit{target, namespace, quota.Name, use.Key}]
		}
	}
	for _, row := range r.Reservations {
		for _, quota := range row.Quotas {
			note(row.Target, row.Namespace, quota)
		}
	}
	for _, row := range r.ClusterQuotas {
		note(row.Target, "", row.Quota)
	}
	for i := range r.Pools {
		pool := &r.Pools[i]
		pool.Waivers = map[string]*finding.Waiver{}
		for key := range pool.Budget {
			if w := waivers[limit{pool.Target, pool.Namespace, "", key}]; w != nil {
				pool.Waivers[key] = w
			}
		}
	}
}

// pathOfReported returns the real path of a file by its report path.
func (j *Job) pathOfReported(file string) string {
	path := filepath.FromSlash(file)
	if filepath.IsLocal(path) {
		return filepath.Join(j.Root, path)
	}
	return source.RealPath(path)
}

// relativeTo turns a report path into one from dir.
func (j *Job) relativeTo(dir, file string) string {
	if rel, err := filepath.Rel(dir, j.pathOfReported(file)); err == nil {
		return filepath.ToSlash(rel)
	}
	return file
}

// sawAllOf reports whether the run read everything that the waiver could be about. Otherwise it may be in use elsewhere.
func (j *Job) sawAllOf(w config.Waiver) bool {
	spansTargets := w.Rule.Match(finding.RuleSplitNamespace)
	for _, t := range j.Config.Targets {
		if !j.runs(t.Name) && (w.Target == "" || w.Target.Match(t.Name) || spansTargets) {
			return false
		}
	}
	if w.File == "" || len(j.Paths) == 0 {
		return true
	}
	dir := source.RealPath(j.Config.Dir)
	// The glob's own directories count as a path: apps/*/x.yaml lies within apps.
	return slices.ContainsFunc(j.Paths, func(path string) bool {
		return dirs.Contains(source.RealPath(path), filepath.Join(dir, string(w.File)))
	})
}

// configFinding is the nth finding of a rule about one part of the configuration. It belongs to the run, and so to no target.
func configFinding(r *finding.Report, id, subject string, nth int, at config.Place, message string) finding.Finding {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%d", id, subject, nth))
	f := finding.Finding{
		ID: hex.EncodeToString(hash[:8]), Rule: id, Level: finding.Warning, Message: message, Subject: subject,
		Location: at.Location(),
	}
	if i := slices.IndexFunc(r.Rules, func(rule finding.Rule) bool { return rule.ID == id }); i >= 0 {
		f.Level, f.Help = r.Rules[i].Level, r.Rules[i].Help
	}
	return f
}
