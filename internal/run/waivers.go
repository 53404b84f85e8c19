package run

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/config"
	"github.com/manifest-audit/audit/internal/dirs"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/walker"
)

// applyWaivers moves the findings that a waiver covers to r.Waived, and returns the findings about the waivers.
func (j *Job) applyWaivers(r *finding.Report) []finding.Finding {
	waivers := j.Config.Waivers
	if len(waivers) == 0 {
		return nil
	}
	dir := walker.RealPath(j.Config.Dir)
	used, expired := make([]bool, len(waivers)), make([]bool, len(waivers))
	for i, w := range waivers {
		expired[i] = w.Expired(j.Now)
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f finding.Finding) bool {
		waived, file, family := false, j.relativeTo(dir, f.Location.File), j.family(f.Target)
		for i, w := range waivers {
			if expired[i] || !covers(w, &f, file, family) {
				continue
			}
			if !waived {
				r.Waived = append(r.Waived, finding.Waived{Finding: f, Reason: w.Reason, Expires: w.Expires})
			}
			waived, used[i] = true, true
		}
		return waived
	})
	var findings []finding.Finding
	twins := map[string]int{}
	for i, w := range waivers {
		twins[w.String()]++
		switch nth := twins[w.String()]; {
		case expired[i]:
			message := fmt.Sprintf("the waiver of %s expired on %s and no longer applies", w, w.Expires)
			findings = append(findings, waiverFinding(r, "config/expired-waiver", w, nth, "expires", message))
		case !used[i] && j.sawAllOf(w):
			message := fmt.Sprintf("the waiver of %s matches no finding", w)
			findings = append(findings, waiverFinding(r, "config/unused-waiver", w, nth, "rule", message))
		}
	}
	return findings
}

func covers(w config.Waiver, f *finding.Finding, file, family string) bool {
	return w.Rule.Match(f.Rule) &&
		(w.Target == "" || w.Target.Match(f.Target) || w.Target.Match(family)) &&
		(w.Resource == "" || f.Resource != nil && w.Resource.Match(f.Resource.String())) &&
		(w.File == "" || w.File.MatchFile(file))
}

// relativeTo turns a report path into one from dir.
func (j *Job) relativeTo(dir, file string) string {
	path := filepath.FromSlash(file)
	if filepath.IsLocal(path) {
		path = filepath.Join(j.Root, path)
	} else {
		path = walker.RealPath(path)
	}
	if rel, err := filepath.Rel(dir, path); err == nil {
		return filepath.ToSlash(rel)
	}
	return file
}

// sawAllOf reports whether the run read everything that the waiver could be about. Otherwise it may be in use elsewhere.
func (j *Job) sawAllOf(w config.Waiver) bool {
	for _, t := range j.Config.Targets {
		if !j.runs(t.Name) && (w.Target == "" || w.Target.Match(t.Name)) {
			return false
		}
	}
	if w.File == "" || len(j.Paths) == 0 {
		return true
	}
	dir := walker.RealPath(j.Config.Dir)
	// The glob's own directories count as a path: apps/*/x.yaml lies within apps.
	return slices.ContainsFunc(j.Paths, func(path string) bool {
		return dirs.Contains(walker.RealPath(path), filepath.Join(dir, string(w.File)))
	})
}

// waiverFinding is a finding about the nth waiver with the same globs. It belongs to the run, and so to no target.
func waiverFinding(r *finding.Report, id string, w config.Waiver, nth int, key, message string) finding.Finding {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%d", id, w, nth))
	f := finding.Finding{
		ID: hex.EncodeToString(hash[:8]), Rule: id, Level: finding.Warning, Message: message, Subject: w.String(),
		Location: w.Place(key).Location(),
	}
	if i := slices.IndexFunc(r.Rules, func(rule finding.Rule) bool { return rule.ID == id }); i >= 0 {
		f.Level, f.Help = r.Rules[i].Level, r.Rules[i].Help
	}
	return f
}
