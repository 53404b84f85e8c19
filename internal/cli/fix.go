package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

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
			f := &fixFlags{auditFlags: auditFlags{format: "text"}}
			flags.BoolVar(&f.write, "write", false, "change the files")
			f.declare(flags)
			flags.Lookup("format").Usage = "`FORMAT` of standard output: text for the diff (default), or that of a report which holds the fixes"
			flags.Lookup("suggest").Hidden = true
			flags.Lookup("version").Hidden = true
			return f.run
		},
	}
}

type fixFlags struct {
	auditFlags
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
	done, err := f.audit(ctx, std, progress, req)
	if err != nil {
		return err
	}
	progress.Set("verifying fixes")
	failOn := done.options.FailOn
	result, err := done.job.Fix(ctx, done.engine, done.report, fix.Preference(f.prefer), failOn)
	if err != nil {
		return err
	}
	progress.Stop()
	if f.write {
		if err := done.job.WriteFixes(ctx, result); err != nil {
			return err
		}
	}
	err = errors.Join(run.WriteFiles(ctx, done.report, done.outputs, done.options), f.print(ctx, std, done, result))
	f.explain(std.err, result, failOn)
	if err == nil && run.Failed(result.Report, failOn) {
		return errFindings
	}
	return err
}

// print keeps the files' own bytes in a diff, unless it goes to a terminal.
func (f *fixFlags) print(ctx context.Context, std streams, done *audited, result *fix.Result) error {
	if f.format != "text" {
		return run.Write(ctx, std.out, f.format, done.report, done.options)
	}
	return std.print(ctx, func(w io.Writer) error {
		for _, step := range result.Steps {
			patch := step.Patch
			if terminal.Is(std.out) {
				patch = report.Lines(strings.ReplaceAll(patch, "\r\n", "\n"))
			}
			fmt.Fprint(w, report.FixHeading(result.Report, &step.Finding, step.Description), patch)
		}
		return nil
	})
}

// explain says what is left, and why.
func (f *fixFlags) explain(stderr io.Writer, result *fix.Result, failOn finding.Level) {
	explained := map[string]bool{}
	for _, refusal := range result.Refusals {
		explained[refusal.Finding.ID] = true
		say(stderr, report.NoFix(result.Report, &refusal.Finding, refusal.Why))
	}
	for _, left := range result.Report.Findings {
		if left.Fails(failOn) && !explained[left.ID] {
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
