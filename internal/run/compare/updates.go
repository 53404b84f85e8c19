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
	p := &pair{before: &side{objects: before}, after: &side{objects: after}, diffs: map[*manifest.Object][]field{}}
	for i := range findings {
		f := &findings[i]
		edit, found := p.editBehind(f)
		if !found {
			continue
		}
		template := f.Location
		if templated := manifest.TemplateOf(f.Object.Origin); templated != nil {
			template = templated.Locate(manifest.Spot{})
		}
		f.Related = append(f.Related, manifest.Related{Message: "the template that writes it", Location: template})
		f.Location = edit
	}
}

// editBehind returns the line outside a template from which a change to a finding's field comes.
func (p *pair) editBehind(f *finding.Finding) (manifest.Location, bool) {
	if f.Object == nil || f.Field == "" || !slices.Contains(p.after.labelled(f.Object.Label()), f.Object) {
		return manifest.Location{}, false
	}
	// Each may cost renders of the chart, and a new version of one changes many fields.
	left := 8
	for _, changed := range p.changed(f.Object) {
		rest, within := strings.CutPrefix(changed.path.String(), f.Field)
		if !within || rest != "" && rest[0] != '.' && rest[0] != '[' {
			continue
		}
		// A definition's own line is where the finding is already.
		if source := (&blame{pair: p}).source(&changed); source.object != f.Object && source.object.Kind != "ResourceGraphDefinition" {
			return source.locate(), true
		}
		if left--; left < 0 || manifest.TemplateOf(f.Object.Origin) == nil {
			continue
		}
		if at := changed.locate(); at.Note == "" {
			return at, true
		}
	}
	return manifest.Location{}, false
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
