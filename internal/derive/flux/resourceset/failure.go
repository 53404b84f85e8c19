package resourceset

import (
	"fmt"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A failure is why the operator could not build a set either.
type failure struct {
	cause, help string
	// at has no file if no one place is to blame.
	at manifest.Location
}

// failed marks every namespace, as for a Kustomization with no targetNamespace.
func (s *set) failed(f *failure) derive.Result {
	cause := f.cause
	if f.at.File != "" {
		cause = fmt.Sprintf("%s:%d: %s", f.at.File, f.at.Line, cause)
	}
	obstacle := derive.Mistake(manifest.RuleBuildFailed, manifest.NameOf(s.owner), "%s cannot be built: %s", s.owner.Label(), cause)
	obstacle.Problem.Help = f.help
	obstacle.Problem.Digest = s.digest()
	if f.at.File != "" {
		// The line may be one of a Secret, which nothing shows within a template's text.
		f.at.Excerpt = ""
		obstacle.Problem.Related = []manifest.Related{{Message: "the cause", Location: f.at}}
	}
	return toolkit.Stopped(obstacle, s.owner, "")
}

// faulted returns the result of a set whose template failed. That is no mistake if an input's value is not known.
func (s *set) faulted(f *fault) derive.Result {
	t := s.templates[f.Template]
	cause := f.Cause
	if f.Input != noInput {
		in := s.inputs[f.Input]
		if unknowns := in.unknownsFor(s.templates); len(unknowns) > 0 {
			why := fmt.Sprintf("the value of %s is not known, and a template fails without it", unknowns[0].Path)
			return s.stoppedBy(toolkit.NotFollowed(unknowns[0], why))
		}
		if in.at.Object != nil {
			cause += ", for " + in.describe(s.owner)
		}
	}
	return s.failed(&failure{cause: cause, at: t.locateFault(f), help: "Correct the template or the input. `flux-operator build resourceset` runs the same templates."})
}
