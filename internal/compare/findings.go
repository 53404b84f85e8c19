package compare

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

func (p *pair) findings() {
	now := slices.Concat(p.after.findings, p.after.waived)
	// What was waived had not been accepted for good, so it is new if it comes back.
	earlier, gone := match(p.before.findings, now)
	for i, f := range now {
		switch was := earlier[i]; {
		// A run that read nothing never passes, nor does one that gave up on a rule.
		case was == nil || f.Rule == manifest.RuleNoObjects || f.Rule == finding.RuleLimitExceeded:
			f.Change = finding.New
		case f.Overrun != nil && was.Overrun != nil && order(f.Overrun.Excess, was.Overrun.Excess) > 0:
			f.Change = finding.Worse
		default:
			f.Change = finding.Unchanged
		}
	}
	waived := now[len(p.after.findings):]
	stillWaived, _ := match(p.before.waived, waived)
	for i, was := range stillWaived {
		if was != nil {
			waived[i].Change = finding.Unchanged
		}
	}
	for _, f := range p.after.findings {
		if f.Overrun != nil && f.Change != finding.Unchanged {
			f.Edited = p.edited(f)
		}
	}
	overruns := overrunsByNamespace(now)
	unjudged := p.unjudged(now)
	for _, f := range gone {
		if f.Rule != manifest.RuleNoObjects && !p.outOfSight(f) && !unjudged(f) && !superseded(f, overruns) && !replaced(f, overruns) {
			fixed := *f
			fixed.Target, fixed.Targets, fixed.Change, fixed.Edited = p.target, nil, "", nil
			fixed.Location.Source = nil
			p.out.Fixed = append(p.out.Fixed, fixed)
		}
	}
}

// match returns the earlier self of each later finding, or nil, and the earlier findings that are left over.
func match(before, after []*finding.Finding) (earlier, gone []*finding.Finding) {
	earlier, gone = make([]*finding.Finding, len(after)), slices.Clone(before)
	for _, keyOf := range []func(*finding.Finding) string{byID, byObject, byContent, byGenerator} {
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

// outOfSight reports whether an earlier finding may be gone only because less can be seen now.
func (p *pair) outOfSight(f *finding.Finding) bool {
	if f.Overrun != nil {
		return slices.ContainsFunc(append([]string{f.Overrun.Namespace}, p.before.pool(f.Overrun.Namespace).Namespaces...), p.lostSight)
	}
	return f.Resource != nil && p.unread(f.Resource.String())
}

// unjudged returns a test of whether an earlier finding may be gone only because the change broke what it was held
// against: a quota, LimitRange, SidecarSet or Tenant is now invalid, holds a placeholder, or may be in an unread file.
func (p *pair) unjudged(now []*finding.Finding) func(*finding.Finding) bool {
	unusable := func(f *finding.Finding) bool {
		return f.Rule == "input/unresolved-value" || strings.Contains(f.Rule, "/invalid-")
	}
	// The namespace of what is cluster-wide, or could be anywhere, is "".
	broken := map[string]bool{"": p.after.lost && p.hasNewInputError()}
	for _, f := range now {
		if f.Change == finding.New && unusable(f) && f.Resource != nil &&
			slices.Contains([]string{"ResourceQuota", "LimitRange", "SidecarSet", "Tenant"}, f.Resource.Kind) {
			broken[f.Resource.Namespace] = true
		}
	}
	return func(f *finding.Finding) bool {
		area, _, _ := strings.Cut(f.Rule, "/")
		return slices.Contains([]string{"quota", "reservation", "sidecar"}, area) && !unusable(f) &&
			f.Resource != nil && (broken[""] || broken[f.Resource.Namespace])
	}
}

// unread reports whether an object that is gone may be in a file that can no longer be read.
func (p *pair) unread(label string) bool { return p.after.lost && len(p.after.labelled(label)) == 0 }

// lostSight reports whether a namespace's sum has a gap that it did not have before.
func (p *pair) lostSight(namespace string) bool {
	was, is := p.before.namespace(namespace), p.after.namespace(namespace)
	if is.Complete || was.Complete {
		return !is.Complete
	}
	known := knownGaps(was)
	// Unread input is one gap however much of it there is, so only the findings show that it has grown.
	return p.after.lost && p.hasNewInputError() ||
		slices.ContainsFunc(is.Incomplete, func(gap finding.Gap) bool { return !known(gap) })
}

func (p *pair) hasNewInputError() bool {
	if p.newInputError == nil {
		p.newInputError = new(slices.ContainsFunc(slices.Concat(p.after.findings, p.after.waived), func(f *finding.Finding) bool {
			return f.Change == finding.New && strings.HasPrefix(f.Rule, "input/")
		}))
	}
	return *p.newInputError
}
