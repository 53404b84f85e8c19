package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

func (p *pair) findings() {
	now := p.after.all()
	earlier, gone := match(p.before.accepted(), now)
	elsewhere := matchAcross(p.cameFrom, (*side).accepted, now)
	for i, f := range now {
		f.Change = p.change(cmp.Or(earlier[i], elsewhere[i]), f)
	}
	p.waived()
	for _, f := range now {
		if f.Change != finding.Unchanged && p.rules[f.Rule].Hides != "" {
			p.hiding = append(p.hiding, f)
		}
	}
	for _, f := range p.after.findings {
		if f.Overrun != nil && f.Change != finding.Unchanged {
			f.Edited = p.edited(f)
		}
	}
	p.gone(slices.DeleteFunc(gone, func(f *finding.Finding) bool { return slices.Contains(p.before.off, f) }), now)
}

func findingsOf(waived []*finding.Waived) []*finding.Finding {
	findings := make([]*finding.Finding, len(waived))
	for i, w := range waived {
		findings[i] = &w.Finding
	}
	return findings
}

// change says how a finding relates to its earlier self, which may be nil.
func (p *pair) change(was, is *finding.Finding) finding.Change {
	switch {
	// A run that read nothing never passes, nor does one that gave up on a rule.
	case was == nil || is.Rule == manifest.RuleNoObjects || is.Rule == finding.RuleLimitExceeded:
		return finding.New
	case hasGrown(was, is), failsAnotherCheck(was, is):
		return finding.Worse
	case was.Digest != "" && is.Digest != "" && was.Digest != is.Digest:
		is.Notes = append(slices.Clip(is.Notes), "this is not new, but the change edits what it hides, and that edit could not be checked")
		return finding.Worse
	case is.HidesLimit || p.rules[is.Rule].Hides == finding.HidesLimit && is.Resource != nil:
		if key := p.risenKey(p.limitedBy(is)); key != "" {
			is.Notes = append(slices.Clip(is.Notes), "this is not new, but "+key+" rose, and could not be held against it")
			return finding.Worse
		}
	// It is raised so that a run without its fetch fails, and that run lacks the remote on both sides.
	case is.Rule == manifest.RuleNotFetched && is.Level == finding.Error:
		return finding.New
	}
	return finding.Unchanged
}

// limitedBy returns the namespaces that the limit behind a finding may hold in. A Tenant's holds below its own.
func (p *pair) limitedBy(f *finding.Finding) []string {
	all := keysOf(p.after.namespaces, nil)
	switch limit := f.Resource; {
	case limit == nil:
		return all
	case limit.IsClusterQuota():
		if row := p.after.clusterQuota(limit.Name); len(row.Namespaces) > 0 {
			return row.Namespaces
		}
		return all
	case limit.Kind == "Tenant":
		owned := strings.TrimSuffix(limit.Namespace, "-root") + "-" + limit.Name
		return slices.DeleteFunc(all, func(name string) bool { return !strings.HasPrefix(name+"-", owned+"-") })
	default:
		// A cluster quota whose kind is misspelt has been given a namespace, and leaves a gap in all.
		return slices.DeleteFunc(all, func(name string) bool {
			return name != limit.Namespace &&
				!slices.ContainsFunc(p.after.namespace(name).Incomplete, func(gap manifest.Gap) bool { return gap.Resource == limit.String() })
		})
	}
}

// risenKey returns a key of which some figure rose in one of the namespaces, or "".
func (p *pair) risenKey(namespaces []string) string {
	for _, name := range namespaces {
		was, is := p.before.namespace(name), p.after.namespace(name)
		for _, key := range keysOf(is.Total, nil) {
			if order(is.Total[key], was.Total[key]) > 0 || order(is.Peak[key], was.Peak[key]) > 0 || order(is.Ceiling[key], was.Ceiling[key]) > 0 {
				return key
			}
		}
	}
	return ""
}

// waived compares the waived findings with those that were waived before.
func (p *pair) waived() {
	earlier, _ := match(findingsOf(p.before.waived), findingsOf(p.after.waived))
	for i, w := range p.after.waived {
		if earlier[i] != nil {
			w.Change = p.change(earlier[i], &w.Finding)
		}
		if isOutgrown(w) && w.Overrun != nil {
			w.Edited = p.edited(&w.Finding)
		}
	}
}

// isOutgrown reports whether a finding is more than its waivers were written for: an overrun has grown, or something was
// edited behind an error that hides it.
func isOutgrown(w *finding.Waived) bool {
	return w.Standing && (w.Change == finding.Worse || w.Change == finding.New && w.Overrun != nil)
}

// reportOutgrown takes the outgrown ones back among the findings.
func reportOutgrown(r *finding.Report) {
	r.Waived = slices.DeleteFunc(r.Waived, func(w finding.Waived) bool {
		if !isOutgrown(&w) {
			return false
		}
		f := w.Finding
		f.Help += "; its waiver covers only what was there before"
		if f.Overrun != nil {
			f.Help += fmt.Sprintf(", so to accept this, write one with key: %s and upTo: %s", f.Overrun.Key, f.Overrun.Used)
		}
		r.Findings = append(r.Findings, f)
		return true
	})
}

// gone sorts the earlier findings that have no later self into those that are fixed and those that are only out of sight.
func (p *pair) gone(gone, now []*finding.Finding) {
	overruns := p.overrunsByNamespace(now)
	unjudged := p.unjudged(now)
	elsewhere := matchAcross(p.wentTo, (*side).all, gone)
	for i, f := range gone {
		if elsewhere[i] != nil {
			continue
		}
		// What a rule said of one change is not fixed by the next.
		if f.Rule == manifest.RuleNoObjects || p.rules[f.Rule].ReadsBase {
			continue
		}
		if p.superseded(f, overruns) || p.replaced(f, overruns) || p.stillDoesNotFit(f) || refusedOtherwise(f, now) {
			continue
		}
		earlier := *f
		earlier.Target = p.target
		earlier.Targets = nil
		earlier.Change = ""
		earlier.Edited = nil
		earlier.Location.Source = nil
		switch why := p.whyGone(f, unjudged(f)); why {
		case "":
			p.out.Fixed = append(p.out.Fixed, earlier)
		default:
			p.out.Unchecked = append(p.out.Unchecked, finding.Unchecked{Finding: earlier, Why: why})
		}
	}
}

// match returns the earlier self of each later finding, or nil, and the earlier findings that are left over.
func match(before, after []*finding.Finding) (earlier, gone []*finding.Finding) {
	earlier, gone = make([]*finding.Finding, len(after)), slices.Clone(before)
	for _, keyOf := range []func(*finding.Finding) string{byID, byObject, byContent, byGenerator, byRemote, byPlacement, byGroupMember, byRefusedWorkload} {
		if len(gone) == 0 || !slices.Contains(earlier, nil) {
			break
		}
		waiting := map[string][]int{}
		for i, f := range gone {
			if key := keyOf(f); key != "" {
				waiting[key] = append(waiting[key], i)
			}
		}
		for i, f := range after {
			if earlier[i] != nil {
				continue
			}
			if key := keyOf(f); len(waiting[key]) > 0 {
				k := waiting[key][0]
				earlier[i], gone[k], waiting[key] = gone[k], nil, waiting[key][1:]
			}
		}
		gone = slices.DeleteFunc(gone, func(f *finding.Finding) bool { return f == nil })
	}
	return earlier, gone
}

func byID(f *finding.Finding) string { return f.ID }

// byObject finds what the id cannot: an id holds the target, of which a shared finding names only the first, and
// the file of an object that has no name.
func byObject(f *finding.Finding) string {
	r := f.Resource
	if r == nil {
		return strings.Join([]string{f.Rule, f.Location.File, f.Subject}, "\x00")
	}
	parts := []string{f.Rule, manifest.GroupOf(r.APIVersion), r.String(), f.Field, f.Subject}
	if r.Name == "" {
		parts = append(parts, withoutFile(f))
	}
	return strings.Join(parts, "\x00")
}

// byContent finds a finding that says the same thing about something that has moved: to another file, or down
// a list.
func byContent(f *finding.Finding) string {
	if r := f.Resource; r != nil {
		return strings.Join([]string{f.Rule, r.String(), withoutIndexes(f.Field), withoutIndexes(f.Subject), withoutIndexes(f.Message)}, "\x00")
	}
	if f.Location.Excerpt == "" {
		return ""
	}
	return strings.Join([]string{f.Rule, withoutFile(f), f.Location.Excerpt}, "\x00")
}

// byGenerator finds a finding on a ConfigMap or Secret that kustomize renames whenever its content changes.
func byGenerator(f *finding.Finding) string {
	r := f.Resource
	if r == nil || r.APIVersion != "v1" || r.Kind != "ConfigMap" && r.Kind != "Secret" || manifest.WithoutHash(r.Name) == r.Name {
		return ""
	}
	// The subject is left out, since a conftest rule's is a hash of a message that may have the name in it.
	key := strings.Join([]string{f.Rule, r.String(), f.Field, f.Message}, "\x00")
	return f.Location.File + "\x00" + strings.ReplaceAll(key, r.Name, manifest.WithoutHash(r.Name))
}

// byRemote finds a remote that another file now asks for.
func byRemote(f *finding.Finding) string {
	if f.Rule != manifest.RuleNotFetched {
		return ""
	}
	return f.Subject + "\x00" + f.Digest
}

func withoutFile(f *finding.Finding) string {
	return strings.ReplaceAll(f.Message, f.Location.File, "")
}

// withoutIndexes turns containers[2] into containers[].
func withoutIndexes(text string) string {
	parts := strings.Split(text, "[")
	for i := 1; i < len(parts); i++ {
		if rest := strings.TrimLeft(parts[i], "0123456789"); strings.HasPrefix(rest, "]") {
			parts[i] = rest
		}
	}
	return strings.Join(parts, "[")
}
