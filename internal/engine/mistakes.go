package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/mistake"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// findMistakes judges the objects as the cluster's decoder would. It runs before the policies, which see its gaps.
func (r *run) findMistakes() error {
	var err error
	target := mistake.Target{Inventory: r.env.Inventory, Minor: r.env.KubernetesMinor, Shape: r.env.Shape}
	if r.mistakes, err = mistake.Find(target, r.engine.workers); err != nil {
		return err
	}
	r.env.Uncounted = map[*manifest.Object]bool{}
	for _, m := range r.mistakes {
		if m.Uncounted {
			r.env.Uncounted[m.Object] = true
		}
	}
	r.results.gaps = append(r.results.gaps, mistakeGaps(r.mistakes)...)
	return nil
}

// mistakeGaps returns a gap for each object in each namespace that it marks. Every row repeats what could be in any
// namespace, so one such gap stands for the rest.
func mistakeGaps(mistakes []mistake.Mistake) []manifest.Gap {
	type cause struct{ namespace, resource string }
	first := map[cause]mistake.Mistake{}
	for _, m := range mistakes {
		for _, namespace := range m.Marks {
			key := cause{namespace: namespace}
			if namespace != mistake.EveryNamespace {
				key.resource = m.Object.Label()
			}
			if earlier, seen := first[key]; !seen || m.Message < earlier.Message {
				first[key] = m
			}
		}
	}
	var gaps []manifest.Gap
	for _, key := range slices.SortedFunc(maps.Keys(first), func(a, b cause) int {
		return cmp.Or(strings.Compare(a.namespace, b.namespace), strings.Compare(a.resource, b.resource))
	}) {
		m := first[key]
		gap := manifest.Gap{
			Namespace: key.namespace, Reason: manifest.GapRefused, Message: m.Message, Resource: m.Object.Label(),
			Location: m.Object.Origin.Locate(m.At), Reported: true,
		}
		if m.Rule == manifest.RuleNotAudited {
			gap.Reason = manifest.GapNotAudited
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

// withMistakes adds a finding for each mistake that the policies have not reported in their own words.
func (r *run) withMistakes(findings []finding.Finding) []finding.Finding {
	if len(r.mistakes) == 0 {
		return findings
	}
	about := map[*manifest.Object][]*finding.Finding{}
	for i := range findings {
		about[findings[i].Object] = append(about[findings[i].Object], &findings[i])
	}
	var added []finding.Finding
	misread := map[*manifest.Object]bool{}
	var digests once.Map[*manifest.Object, string]
	for _, m := range r.mistakes {
		if isContext(m.Object) {
			continue
		}
		// An edit to the object may change what was meant and no figure, which a comparison must notice.
		var digest string
		if len(m.Marks) > 0 {
			digest = digests.Get(m.Object, func() string { return digestOf([]*manifest.Object{m.Object}) })
		}
		if adopters := append(adoptMistake(about[m.Object], m), adoptInApplications(findings, m)...); len(adopters) > 0 {
			for _, f := range adopters {
				// A rule that hides something gets its digest from addDigests.
				if r.engine.rules[f.Rule].Hides == "" {
					f.Digest = cmp.Or(f.Digest, digest)
				}
			}
			continue
		}
		if m.Rule == mistake.RuleMisspeltField && len(m.Marks) > 0 {
			misread[m.Object] = true
		}
		added = append(added, r.complete(finding.Finding{
			Rule: m.Rule, Message: m.Message, Help: m.Help, Object: m.Object, Digest: digest, HidesLimit: m.HidesLimit,
			Field: m.At.Path.String(), Spot: m.At, Location: m.Object.Origin.Locate(m.At), Corrections: correctionsOf(m),
		}))
	}
	// The value that a quota requires is most likely under the misspelt key.
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
		return f.Rule == "quota/must-specify" && f.Evaluated != nil && misread[cmp.Or(f.Evaluated.Instance(), f.Evaluated)]
	})
	return append(findings, added...)
}

func correctionsOf(m mistake.Mistake) []finding.Setting {
	var settings []finding.Setting
	for _, c := range m.Corrections {
		settings = append(settings, finding.Setting{Object: m.Object, Spot: c.At, Old: c.Written, New: c.Meant})
	}
	return settings
}
