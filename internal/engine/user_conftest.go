package engine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins"
	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// runConftest gives the conftest rules each object as it was written, or all of them at once.
func (u *userRun) runConftest(ctx context.Context) []finding.Finding {
	rules := u.rules[policy.Conftest]
	if len(rules) == 0 {
		return nil
	}
	// A copy that a later one replaces is still a document, but what a snapshot holds or a graph creates is none.
	var objects []*manifest.Object
	for id := 0; u.env.Inventory.ByID(id) != nil; id++ {
		if o := u.env.Inventory.ByID(id); !isContext(o) && !o.LocalConfig && o.Creator() == nil {
			objects = append(objects, o)
		}
	}
	if u.policies.Combine {
		return u.evaluateConftest(ctx, u.jobs(rules, &policy.Input{
			About: "the combined input", Size: len(objects),
			Value: func() *ast.Term { return u.combined(objects) },
			File:  func() *ast.Term { return u.conftestFile("Combined") },
		}))
	}
	return u.eachObject(objects, func(objects []*manifest.Object) []finding.Finding {
		jobs := make([]policy.Job, 0, len(objects)*len(rules))
		for _, o := range objects {
			jobs = append(jobs, u.jobs(rules, &policy.Input{
				Object: o,
				Value:  func() *ast.Term { return term.FromValue(o.Value) },
				File:   func() *ast.Term { return u.conftestFile(u.conftestPath(o)) },
			})...)
		}
		return u.evaluateConftest(ctx, jobs)
	})
}

func (u *userRun) conftestPath(o *manifest.Object) string {
	if file := o.Origin.Start().File; file != u.policies.StdinName {
		return file
	}
	return "-"
}

func (u *userRun) conftestFile(file string) *ast.Term {
	dir := filepath.FromSlash(path.Dir(file))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(u.policies.Root, dir)
	}
	return ast.ObjectTerm(term.Entry("name", ast.StringTerm(path.Base(file))), term.Entry("dir", ast.StringTerm(dir)))
}

func (u *userRun) combined(objects []*manifest.Object) *ast.Term {
	entries := make([]builtins.Combined, len(objects))
	for i, o := range objects {
		entries[i] = builtins.Combined{Path: u.conftestPath(o), Contents: o.Value}
	}
	slices.SortStableFunc(entries, func(a, b builtins.Combined) int { return cmp.Compare(a.Path, b.Path) })
	return term.Encode(entries, u.env)
}

func (u *userRun) evaluateConftest(ctx context.Context, jobs []policy.Job) []finding.Finding {
	var found []finding.Finding
	// A package's exception comes just before its other rules.
	var exception policy.Job
	var excepted []string
	for i, out := range u.program.Evaluate(ctx, jobs) {
		job := jobs[i]
		if job.Input == exception.Input && job.Rule.Package == exception.Rule.Package && slices.Contains(excepted, job.Rule.ExceptionName()) {
			u.stopped.CompareAndSwap(false, out.Stopped)
			continue
		}
		if out.Stopped {
			u.stopped.Store(true)
			continue
		}
		if len(out.BuiltinErrors) > 0 {
			found = append(found, u.failure(ruleEvaluationError, job.Rule, job.Input, "may have passed by accident for", &out.BuiltinErrors[0]))
		}
		var results []policy.Result
		var ignored string
		switch {
		case out.Err != nil || len(out.Values) == 0:
		case job.Rule.Phase == policy.Exception:
			excepted, ignored = policy.Exceptions(out.Values[0])
			exception = job
		default:
			results, ignored, out.Err = policy.Results(out.Values[0])
		}
		for _, result := range results {
			found = append(found, u.fromResult(job, result))
		}
		if ignored != "" {
			ignored = u.redactFor(job.Input.Object)(ignored)
			// It names no object, so that the report has it once.
			found = append(found, u.complete(finding.Finding{
				Rule: ruleIgnoredResult, Location: job.Rule.Location(), Subject: job.Rule.ID + " " + ignored,
				Message: fmt.Sprintf("%s of package %s %s; that is ignored, here and by conftest", job.Rule.Name, job.Rule.Package, ignored),
			}))
		}
		if out.Err != nil {
			found = append(found, u.failure(ruleEvaluationFailed, job.Rule, job.Input, "could not be evaluated for", out.Err))
		}
	}
	return found
}

func (u *userRun) fromResult(job policy.Job, result policy.Result) finding.Finding {
	if result.Location.File == "" {
		result.Location = locationOf(job.Rule, job.Input)
	}
	f := finding.Finding{Rule: job.Rule.ID, Message: result.Message, Notes: result.Notes, Object: job.Input.Object, Location: result.Location}
	u.redactFinding(&f)
	// With no field to go by, only the message tells a rule's findings apart.
	f.Subject = hashID(f.Message)
	return u.complete(f)
}
