package engine

import (
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// inputGaps returns the gaps that are known before any policy runs.
func (r *run) inputGaps() []manifest.Gap {
	gaps := slices.DeleteFunc(r.eachInputGap(), func(gap manifest.Gap) bool { return gap.Pattern != nil })
	// Every row repeats what could be in any namespace, so the first such gap of each reason stands for the rest.
	seen := map[string]bool{}
	return slices.DeleteFunc(gaps, func(gap manifest.Gap) bool {
		if gap.Namespace != "" {
			return false
		}
		isRepeat := seen[gap.Reason]
		seen[gap.Reason] = true
		return isRepeat
	})
}

// eachInputGap returns the gaps of the input and of what was lost, however many are alike.
func (r *run) eachInputGap() []manifest.Gap {
	gaps := slices.Clone(r.target.Input.Gaps)
	for _, p := range r.problems {
		if p.Lost {
			gaps = append(gaps, gapOfLoss(p))
		}
	}
	return gaps
}

// placePatterns gives each gap that has a pattern to the namespaces that match it.
func (r *run) placePatterns(namespaces []string) {
	for _, gap := range r.target.Input.Gaps {
		if gap.Pattern == nil {
			continue
		}
		matching := slices.DeleteFunc(slices.Clone(namespaces), func(name string) bool { return !gap.Pattern.MatchString(name) })
		gap.Pattern = nil
		if len(matching) == 0 {
			r.unplaced = append(r.unplaced, gap)
		}
		for _, gap.Namespace = range matching {
			r.results.gaps = append(r.results.gaps, gap)
		}
	}
}

func gapOfLoss(p manifest.Problem) manifest.Gap {
	gap := manifest.Gap{Reason: manifest.GapNotAudited, Message: p.Message, Location: p.Location, Reported: true, Digest: p.Digest}
	if gap.Digest == "" && p.Object != nil {
		gap.Digest = digestOf([]*manifest.Object{p.Object})
	}
	switch {
	case p.Rule == manifest.RuleNotAudited || p.Rule == document.RuleNotAManifest:
	case p.GapReason != "":
		gap.Reason = p.GapReason
	default:
		gap.Reason = manifest.GapUnread
		gap.Message = "part of the input could not be read: " + p.Message
	}
	return gap
}

// mayLackAnything reports whether objects of any namespace may be missing from the target.
func (r *run) mayLackAnything() bool {
	return slices.ContainsFunc(r.problems, func(p manifest.Problem) bool { return p.Lost }) ||
		slices.ContainsFunc(r.target.Input.Gaps, func(gap manifest.Gap) bool {
			return gap.Namespace == "" && gap.Pattern == nil && gap.Reason != manifest.GapSecrets
		})
}

// gapsIn returns those of the gaps that touch a namespace.
func gapsIn(namespace string, gaps []manifest.Gap) []manifest.Gap {
	return slices.DeleteFunc(slices.Clone(gaps), func(gap manifest.Gap) bool { return gap.Namespace != "" && gap.Namespace != namespace })
}

// gapsEntry returns input._audit.gaps: what Rego cannot find out for itself. Each has the form of audit.core.quota.gap.
func (r *run) gapsEntry(gaps []manifest.Gap) [2]*ast.Term {
	terms := make([]*ast.Term, len(gaps))
	for i, gap := range gaps {
		fields := [][2]*ast.Term{
			term.Entry("namespace", ast.StringTerm(gap.Namespace)),
			term.Entry("reason", ast.StringTerm(gap.Reason)),
			term.Entry("message", ast.StringTerm(gap.Message)),
			term.Entry("resource", ast.StringTerm(gap.Resource)),
			term.Entry("location", term.Encode(gap.Location, r.env)),
		}
		if gap.Reported {
			fields = append(fields, term.Entry("reported", ast.InternedTerm(true)))
		}
		terms[i] = ast.ObjectTerm(fields...)
	}
	return term.Entry("gaps", ast.ArrayTerm(terms...))
}

// evaluateWithGaps runs a step that adds up. It sees the gaps given and those in out. If one of its own entries fails,
// that is a gap too, so it runs again for the other entries to see it.
func (r *run) evaluateWithGaps(ctx context.Context, s *step, given []manifest.Gap, out *results, shared [][2]*ast.Term, fields ...[2]*ast.Term) {
	attempt := func(gaps []manifest.Gap) results {
		found := results{namespace: out.namespace}
		input := r.input(append(slices.Clip(shared), r.gapsEntry(gaps)), fields...)
		r.collect(s.run(ctx, input), nil, &found)
		return found
	}
	found := attempt(slices.Concat(given, out.gaps))
	if len(found.gaps) > 0 {
		found = attempt(slices.Concat(given, out.gaps, found.gaps))
	}
	out.merge(&found)
}
