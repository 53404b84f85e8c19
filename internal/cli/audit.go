package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/report/terminal"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/run/fix"
	"github.com/manifest-audit/audit/internal/run/krm"
)

func auditCommand() command {
	return command{
		usage:   "[flags] [PATH...]",
		summary: "Tell what Kubernetes manifests will really do, before merge and with no cluster",
		details: `Files, directories and - (standard input) are audited as one cluster. With no path, audit takes piped input,
else the targets of .audit.yaml, else the working directory.

Exit code 0: nothing at or above --fail-on. 1: findings. 2: could not run.`,
		examples: `audit clusters/prod                              # a directory or a kustomization
helm template shop ./chart | audit -n shop -     # rendered output
audit --snapshot nodes.yaml apps/                # against the cluster as it stands
audit --base origin/main --format markdown       # what this branch changes
audit --output sarif=audit.sarif                 # text on the terminal, SARIF in a file`,
		maxArgs: unlimited,
		setup: func(flags *pflag.FlagSet) action {
			a := &auditFlags{format: "text"}
			a.declare(flags)
			return a.run
		},
	}
}

type auditFlags struct {
	request                run.Request
	format, failOn, prefer string
	outputs                outputsFlag
	report                 report.Options
	version                bool
}

func (a *auditFlags) declare(flags *pflag.FlagSet) {
	flags.Var(choiceFlag{&a.format, report.Formats()}, "format", "`FORMAT` of standard output: text (default), "+strings.Join(report.Formats()[1:], ", "))
	flags.Var(&a.outputs, "output", "also write a report to a file, as `FORMAT=FILE` (repeatable)")
	flags.Var(choiceFlag{&a.failOn, config.FailLevels()}, "fail-on",
		"lowest `LEVEL` that gives exit code 1: error (default), warning, note, never")
	flags.Var(textFlag{&a.request.Base}, "base", "compare with the merge base of `REF`; only new and worse findings fail")
	flags.Var(textFlag{&a.request.Baseline}, "baseline", "compare with the earlier JSON report in `FILE`, in the same way")
	flags.BoolVar(&a.request.Fixes, "suggest", false, "add a verified edit, where there is one, to the first 20 findings that fail the run")
	flags.Var(choiceFlag{&a.prefer, []string{string(fix.Workload), string(fix.Quota)}}, "prefer",
		"`SIDE` that a fix changes for a sum over its limit: workload (default) or quota")
	inputFlags(flags, &a.request)
	policyFlags(flags, &a.request.Policy)
	flags.StringVar(&a.report.Category, "category", "", "`NAME` of the SARIF category")
	flags.BoolVarP(&a.report.Verbose, "verbose", "v", false, "show notes, every table, and each skipped file with its reason")
	flags.BoolVar(&a.version, "version", false, "print the version")
}

func (a *auditFlags) run(ctx context.Context, std streams, paths []string) error {
	if a.version {
		return printVersion(ctx, std, nil)
	}
	if err := misspelledCommand(paths); err != nil {
		return err
	}
	progress := terminal.StartProgress(std.err)
	defer progress.Stop()
	req, err := withStdin(ctx, std, progress, a.request, paths)
	if err != nil {
		return err
	}
	if isFunction(paths, req.Stdin) {
		progress.Stop()
		return a.function(ctx, std, req)
	}
	// A runner would take a report for the function's answer, and could empty the build or the package.
	if krm.FromRunner(req.Stdin) || krm.StartedByKpt() {
		return errors.New("as a KRM function, audit checks the items that it is sent, so remove the paths from its arguments; " +
			"name other files under snapshots in its configuration")
	}
	done, err := a.audit(ctx, std, progress, req)
	if err != nil {
		return err
	}
	if req.Fixes {
		progress.Set("verifying fixes")
		if err := done.job.Suggest(ctx, done.engine, done.report, fix.Preference(a.prefer), done.options.FailOn); err != nil {
			return err
		}
	}
	progress.Stop()
	// Files come first, because a closed pipe on stdout ends the process.
	err = errors.Join(run.WriteFiles(ctx, done.report, done.outputs, done.options), run.Write(ctx, std.out, a.format, done.report, done.options))
	if err == nil && run.Failed(done.report, done.options.FailOn) {
		return errFindings
	}
	return err
}

// audited is a run whose reports are still to be written.
type audited struct {
	job     *run.Job
	engine  *engine.Engine
	report  *finding.Report
	outputs []run.Output
	options report.Options
}

func (a *auditFlags) audit(ctx context.Context, std streams, progress *terminal.Progress, req run.Request) (*audited, error) {
	job, eng, err := plan(ctx, progress, req)
	if err != nil {
		return nil, err
	}
	outputs, err := job.Outputs(a.outputs)
	if err != nil {
		return nil, err
	}
	job.DiffFor(a.format, outputs, a.report.Verbose)
	result, err := job.Audit(ctx, eng)
	if err != nil {
		return nil, err
	}
	opts := a.report
	opts.FailOn = job.FailOn(finding.Level(a.failOn), result)
	opts.Version = version()
	opts.Color = terminal.Color(std.out)
	opts.Warn = job.Warn
	return &audited{job, eng, result, outputs, opts}, job.CheckOutputs(ctx, outputs)
}

// withStdin adds the paths to a request, and reads standard input if the command line calls for it.
func withStdin(ctx context.Context, std streams, progress *terminal.Progress, req run.Request, paths []string) (run.Request, error) {
	req.Paths = paths
	progress.Set("reading standard input")
	err := req.ReadStdin(ctx, std.in, warnOn(progress))
	return req, err
}

func warnOn(progress *terminal.Progress) func(string) {
	return func(message string) { progress.Println(logLines(message)) }
}

// plan works out the job, and starts the engine for it.
func plan(ctx context.Context, progress *terminal.Progress, req run.Request) (*run.Job, *engine.Engine, error) {
	job, err := run.Plan(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	job.Progress, job.Warn = progress.Set, warnOn(progress)
	eng, err := job.NewEngine()
	return job, eng, err
}

// planPaths is plan for a command that takes paths or a pipe, and that cannot be run as the KRM function.
func planPaths(ctx context.Context, std streams, progress *terminal.Progress, req run.Request, paths []string) (*run.Job, *engine.Engine, error) {
	req, err := withStdin(ctx, std, progress, req, paths)
	if err != nil {
		return nil, nil, err
	}
	if krm.FromRunner(req.Stdin) || isFunction(paths, req.Stdin) {
		return nil, nil, errNotTheFunction
	}
	return plan(ctx, progress, req)
}

// misspelledCommand explains a first path that does not exist and looks like a command.
func misspelledCommand(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	name := suggest.Closest(paths[0], commandNames())
	if _, err := os.Stat(paths[0]); err == nil || name == "" {
		return nil
	}
	return fmt.Errorf("cannot read %s: no such file or directory; did you mean the command 'audit %s'?", paths[0], name)
}
