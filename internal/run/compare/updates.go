package compare

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// FollowToEdits moves each finding about a field that a template made to the edit that changed it: in a chart's values,
// or in a kro instance. The template becomes a related place. The objects are those of one target, before and after.
func FollowToEdits(before, after []*manifest.Object, findings []finding.Finding) {
	if len(findings) == 0 {
		return
	}
	p := &pair{before: &side{objects: withLayers(before)}, after: &side{objects: withLayers(after)}, diffs: map[*manifest.Object][]field{}}
	for i := range findings {
		f := &findings[i]
		edit := p.editBehind(f)
		if edit == nil {
			continue
		}
		f.Related = append(f.Related, manifest.Related{Message: "the template that writes it", Location: f.Location})
		f.Location = edit.locate()
	}
}

// editBehind returns the changed field of another object from which a finding's field comes, or nil.
func (p *pair) editBehind(f *finding.Finding) *field {
	if f.Object == nil || f.Field == "" || !slices.Contains(p.after.labelled(f.Object.Label()), f.Object) {
		return nil
	}
	for _, changed := range p.changed(f.Object) {
		rest, within := strings.CutPrefix(changed.path.String(), f.Field)
		if !within || rest != "" && rest[0] != '.' && rest[0] != '[' {
			continue
		}
		source := (&blame{pair: p}).source(&changed)
		if source.object == f.Object {
			source = p.onlyValueWithin(changed)
		}
		// A definition's own line is where the finding is already.
		if source != nil && source.object.Kind != "ResourceGraphDefinition" {
			return source
		}
	}
	return nil
}

// onlyValueWithin returns the one changed value of a chart that is part of a field's text, as a tag is of an image.
func (p *pair) onlyValueWithin(f field) *field {
	templated, ok := f.object.Origin.(*manifest.Templated)
	if !ok {
		return nil
	}
	parts := slices.DeleteFunc(p.changed(templated.Layers()...), func(value field) bool {
		return value.after.Text() == "" || !strings.Contains(f.after.Text(), value.after.Text()) || !strings.Contains(f.before.Text(), value.before.Text())
	})
	if len(parts) != 1 {
		return nil
	}
	return &parts[0]
}

// refusedAmong returns the causes that fell and that the cluster will not apply.
func (p *pair) refusedAmong(causes []finding.Cause) []finding.Cause {
	return slices.DeleteFunc(slices.Clone(causes), func(c finding.Cause) bool {
		return order(c.After, c.Before) >= 0 || !p.isRefused(c.Resource)
	})
}

// isRefused reports whether an object stays as it is in the cluster, because its update is refused, or that of the kro
// instance or definition that makes it. A waiver does not change that.
func (p *pair) isRefused(label string) bool {
	if p.refusals == nil {
		p.refusals = new(slices.DeleteFunc(slices.Concat(p.after.findings, findingsOf(p.after.waived)), func(f *finding.Finding) bool {
			return f.Object == nil || f.Rule != finding.RuleUpdateRefused && f.Rule != finding.RuleBreakingSchema
		}))
	}
	return slices.ContainsFunc(*p.refusals, func(f *finding.Finding) bool {
		return f.Object.Label() == label ||
			slices.ContainsFunc(p.before.labelled(label), func(o *manifest.Object) bool { return makes(f.Object, o) })
	})
}

// makes reports whether o is created, directly or not, by an instance, or by an instance of a definition.
func makes(maker, o *manifest.Object) bool {
	for creator := o.Creator(); creator != nil; creator = creator.Creator() {
		defines := maker.Kind == "ResourceGraphDefinition" && maker.Value.Get("spec", "schema", "kind").Str() == creator.Kind
		if defines || creator.Identity() == maker.Identity() {
			return true
		}
	}
	return false
}

// file lists a sum that moved: among those given, or as uncertain if a refused update is part of its fall.
func (p *pair) file(change finding.SumChange, among *[]finding.SumChange) {
	if order(change.After, change.Before) < 0 {
		if refused := p.refusedAmong(change.Causes); len(refused) > 0 {
			change.Incomplete = true
			change.Why = finding.Refused
			change.Causes = refused
			among = &p.out.Uncertain
		}
	}
	*among = append(*among, change)
}
