// Package fix turns findings into edits. It makes each where a person would, changes no other byte, and offers it only
// after an audit of the edited files shows that the finding is gone and that nothing is worse.
package fix

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// Texts are the bytes of edited files, by their report paths.
type Texts map[string][]byte

// Repository is what a run read. None of its methods changes a file.
type Repository interface {
	// Read returns a file's bytes. Its error completes a sentence about a file that may not be edited.
	Read(file string) ([]byte, error)
	// Audit repeats the run, with other texts in some files.
	Audit(ctx context.Context, edited Texts) (*finding.Report, error)
	// MayBeShared reports whether a target that the run leaves out could read a file. AuditAll takes those in too.
	MayBeShared(file string) bool
	AuditAll(ctx context.Context, edited Texts) (*finding.Report, error)
}

// ErrRemote is the error of Repository.Read for a file in a copy of a remote.
var ErrRemote = errors.New("is a copy of a remote, and is never edited")

// Preference says which side of an overrun gives way.
type Preference string

// The preferences.
const (
	Workload Preference = "workload"
	Quota    Preference = "quota"
)

// Options say what counts as a fix.
type Options struct {
	Prefer Preference
	// FailOn is the lowest level that fails the run.
	FailOn finding.Level
	// Secrets returns the values that no diff may show.
	Secrets func() []string
	// IsTopOfWorkTree says that report paths are those of git. Under git's own header, git apply takes them to be, and
	// skips in silence any that is outside the working directory. Without it they start from there.
	IsTopOfWorkTree bool
}

// A fixer holds the repository as the accepted edits leave it.
type fixer struct {
	Options
	repo Repository
	// report is the audit with edited in place, and reportOfAll, once it is needed, that of AuditAll.
	report, reportOfAll *finding.Report
	edited              Texts
	// originals holds each file as it was first read.
	originals Texts
	files     map[string]*file
	// units holds the unit slips of each object in report.
	units unitSlips
	// overfull holds the namespaces that were over a limit, and so may lose replicas.
	overfull map[place]bool
}

func newFixer(repo Repository, r *finding.Report, opts Options) *fixer {
	x := &fixer{Options: opts, repo: repo, report: r, edited: Texts{}, originals: Texts{}, files: map[string]*file{}, overfull: map[place]bool{}}
	x.noteOverfull(r)
	return x
}

// maxSuggested is how many findings Suggest looks at. Each may cost an audit.
const maxSuggested = 20

// Suggest gives Fixes to the first findings that fail the run. Each is verified alone. Where one is thought of and cannot be
// made, the finding gets a note that says why.
func Suggest(ctx context.Context, repo Repository, r *finding.Report, opts Options) error {
	x := newFixer(repo, r, opts)
	trials := trials{}
	looked := 0
	for i := range r.Findings {
		f := &r.Findings[i]
		if !f.Fails(x.FailOn) {
			continue
		}
		if looked++; looked > maxSuggested {
			break
		}
		p := x.propose(f)
		if f.Overrun != nil {
			if c, err := x.slipsBehind(f); err == nil && len(c.edits) > 0 {
				p.candidates = slices.Insert(p.candidates, 0, c)
			}
		}
		verified, _, err := x.verify(ctx, p, trials)
		switch {
		case err != nil:
			return err
		case verified != nil:
			f.Fixes = []finding.Fix{x.fixOf(*verified)}
		case p.whyNot != "":
			f.Notes = slices.Concat([]string{"no fix: " + p.whyNot}, f.Notes)
		}
	}
	return nil
}

func (x *fixer) fixOf(c candidate) finding.Fix {
	return finding.Fix{Description: c.description, Edits: c.edits, Diff: x.readableDiff(c.edits)}
}

// Result is all the fixes of a repository.
type Result struct {
	// Steps are in the order in which their patches apply.
	Steps []Step
	// Refusals are the findings whose fix cannot be made.
	Refusals []Refusal
	// Before and After hold the files that the steps change.
	Before, After Texts
	// Report is the audit of After.
	Report *finding.Report
}

// Step is the fix of one finding.
type Step struct {
	Finding finding.Finding
	finding.Fix
	// Patch is for git apply. IsBare says that it has no lines of context, since those cannot be shown.
	Patch  string
	IsBare bool
}

// Refusal says why a finding has no fix.
type Refusal struct {
	Finding finding.Finding
	Why     string
}

// All fixes what it can, one finding after the other. Each fix is verified with all the earlier ones in place. It goes on
// until nothing is left to try, since one fix can bring another finding to light, or remove what stood in another's way.
// The findings of r get their Fixes.
func All(ctx context.Context, repo Repository, r *finding.Report, opts Options) (*Result, error) {
	s := &series{fixer: newFixer(repo, r, opts), made: map[string]bool{}}
	for {
		steps := len(s.steps)
		if err := s.pass(ctx); err != nil {
			return nil, err
		}
		if len(s.steps) == steps || len(s.refusals) == 0 {
			break
		}
	}
	fixes := map[string][]finding.Fix{}
	for _, step := range s.steps {
		fixes[step.Finding.ID] = append(fixes[step.Finding.ID], step.Fix)
	}
	for i := range r.Findings {
		r.Findings[i].Fixes = fixes[r.Findings[i].ID]
	}
	maps.DeleteFunc(s.originals, func(name string, _ []byte) bool { return s.edited[name] == nil })
	return &Result{Steps: s.steps, Refusals: s.refusals, Before: s.originals, After: s.edited, Report: s.report}, nil
}
