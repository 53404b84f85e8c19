package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/report/terminal"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/run/fix"
	"github.com/manifest-audit/audit/internal/run/krm"
)

func fixCommand() command {
	return command{
		name:    "fix",
		usage:   "[flags] [PATH...]",
		summary: "Print or make the edits that fix findings, each verified by another audit",
		details: `It lowers replicas or raises a quota so that a sum fits, and writes the word or unit that was meant. Only the
bytes of that value change. The diff goes to standard output, and why a fix cannot be made to standard error.

Exit code 0: no error would be left. 1: some would. 2: could not run.`,
		examples: `audit fix                                  # show the edits
audit fix --write                          # make them
audit fix --base origin/main | git apply   # only for what this branch brought
audit fix --prefer quota --write           # keep the replicas, and raise the quota`,
		maxArgs: unlimited,
		setup: func(flags *pflag.FlagSet) action {
			f := &fixFlags{}
			flags.BoolVar(&f.write, "write", false, "change the files")
			f.declare(flags)
			return f.run
		},
	}
}

type fixFlags struct {
	judgeFlags
	write bool
}

func (f *fixFlags) run(ctx context.Context, std streams, paths []string) error {
	progress := terminal.StartProgress(std.err)
	defer progress.Stop()
	req, err := withStdin(ctx, std, progress, f.request, paths)
	if err != nil {
		return err
	}
	if krm.FromRunner(req.Stdin) || isFunction(paths, req.Stdin) {
		return errNotTheFunction
	}
	req.Fixes = true
	job, eng, err := plan(ctx, progress, req)
	if err != nil {
		return err
	}
	// The reports that an audit would write are no manifests.
	if _, err := job.Outputs(nil); err != nil {
		return err
	}
	found, err := job.Audit(ctx, eng)
	if err != nil {
		return err
	}
	progress.Set("verifying fixes")
	failOn := job.FailOn(finding.Level(f.failOn), found)
	result, err := job.Fix(ctx, eng, found, fix.Preference(f.prefer), failOn)
	if err != nil {
		return err
	}
	progress.Stop()
	if f.write {
		if err := job.WriteFixes(ctx, result); err != nil {
			return err
		}
	}
	err = std.print(ctx, func(w io.Writer) error { return printPatches(w, result, terminal.Is(std.out)) })
	f.explain(std.err, result, failOn)
	if err == nil && run.Failed(result.Report, failOn) {
		return errFindings
	}
	return err
}

// printPatches keeps the files' own bytes, unless they go to a terminal.
func printPatches(w io.Writer, result *fix.Result, isTerminal bool) error {
	for _, step := range result.Steps {
		patch := step.Patch
		if isTerminal {
			patch = report.Lines(patch)
		}
		fmt.Fprint(w, report.FixHeading(result.Report, &step.Finding, step.Description), patch)
	}
	return nil
}

// explain says what is left, and why.
func (f *fixFlags) explain(stderr io.Writer, result *fix.Result, failOn finding.Level) {
	explained := map[string]bool{}
	for _, refusal := range result.Refusals {
		explained[refusal.Finding.ID] = true
		say(stderr, report.NoFix(result.Report, &refusal.Finding, refusal.Why))
	}
	for _, left := range result.Report.Findings {
		if run.Fails(left, failOn) && !explained[left.ID] {
			say(stderr, report.NoFix(result.Report, &left, "none is known for this"))
		}
	}
	verb := "to apply with --write"
	if f.write {
		verb = "written"
	}
	for _, step := range result.Steps {
		if step.IsBare && !f.write {
			say(stderr, "the lines beside an edit cannot be shown, so this diff needs git apply --unidiff-zero")
			break
		}
	}
	say(stderr, report.FixSummary(verb, len(result.Steps), len(result.After), result.Report))
}
