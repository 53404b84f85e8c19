package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/report/terminal"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/run/fetch"
	"github.com/manifest-audit/audit/internal/run/krm"
)

func fetchCommand() command {
	return command{
		name:    "fetch",
		usage:   "[flags] [PATH...]",
		summary: "Download the charts, repositories and files that the manifests name, and pin them",
		details: `This is the only command that opens a connection. It follows the inputs as an audit does, puts what they ask for in
the cache, and writes the versions to .audit.lock. A pin moves only with --update. It takes every flag of an audit,
so one list of arguments serves both, but it runs no policy.

Exit code 0: all was had. 1: something was not, and the rest is fetched and pinned. 2: could not run.`,
		examples: `audit fetch && audit
audit fetch --base origin/main && audit --base origin/main
audit fetch --update                                  # move ranges, tags and branches to what they mean today
audit fetch --locked --allow-host '*.example.com'     # in CI: only what is pinned, and only from these hosts`,
		maxArgs: unlimited,
		setup: func(flags *pflag.FlagSet) action {
			f := &fetchFlags{audit: auditFlags{format: "text"}}
			f.declare(flags)
			return f.run
		},
	}
}

type fetchFlags struct {
	audit   auditFlags
	options fetch.Options
}

func (f *fetchFlags) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&f.options.Update, "update", false, "resolve every request again, and move its pin")
	flags.BoolVar(&f.options.Locked, "locked", false, "write no lock, and fail for a request that is not in it")
	flags.Var((*listFlag)(&f.options.AllowHosts), "allow-host", "contact only hosts that match a `GLOB` (repeatable; default: $AUDIT_ALLOW_HOSTS)")
	f.audit.declare(flags)
	flags.Lookup("base").Usage = "also fetch what the merge base of `REF` needs"
	flags.Lookup("fail-on").Usage = "with the `LEVEL` never, exit code 0 although something was not had"
	withoutEffect := pflag.NewFlagSet("", pflag.ContinueOnError)
	policyFlags(withoutEffect, &run.PolicyRequest{})
	withoutEffect.VisitAll(func(flag *pflag.Flag) { flags.Lookup(flag.Name).Hidden = true })
	for _, name := range []string{"baseline", "criteria", "prefer", "suggest", "version"} {
		flags.Lookup(name).Hidden = true
	}
}

func (f *fetchFlags) run(ctx context.Context, std streams, paths []string) error {
	if f.audit.version {
		return printVersion(ctx, std, nil)
	}
	if f.options.Update && f.options.Locked {
		return errors.New("--update moves pins and --locked forbids that, so give only one of them")
	}
	progress := terminal.StartProgress(std.err)
	defer progress.Stop()
	req, err := withStdin(ctx, std, progress, f.audit.request, paths)
	if err != nil {
		return err
	}
	if krm.FromRunner(req.Stdin) {
		return errNotTheFunction
	}
	job, err := run.Plan(ctx, req)
	if err != nil {
		return err
	}
	job.Progress = progress.Set
	job.Warn = warnOn(progress)
	job.Config.Outputs = nil // Those are the audit's reports.
	outputs, err := job.Outputs(f.audit.outputs)
	if err != nil {
		return err
	}
	opts := f.options
	opts.Log = job.Warn
	if len(opts.AllowHosts) == 0 {
		opts.AllowHosts = hostsOfEnvironment()
	}
	result, err := fetch.Run(ctx, job, opts)
	if err != nil {
		return err
	}
	if err := job.CheckOutputs(ctx, outputs); err != nil {
		return err
	}
	progress.Stop()
	say(std.err, result.Summary())
	if err := f.writeReports(ctx, std, result, outputs); err != nil {
		return err
	}
	if len(result.Failures) > 0 && finding.Level(f.audit.failOn) != config.Never {
		return errFindings
	}
	return nil
}

func hostsOfEnvironment() []string {
	return strings.Fields(strings.ReplaceAll(os.Getenv("AUDIT_ALLOW_HOSTS"), ",", " "))
}

// writeReports prints nothing for a terminal or a log if all was had, since "no errors" would read as the verdict of an audit.
func (f *fetchFlags) writeReports(ctx context.Context, std streams, result *fetch.Result, outputs []run.Output) error {
	prints := len(result.Failures) > 0 || f.audit.format != "text" && f.audit.format != "github"
	if !prints && len(outputs) == 0 {
		return nil
	}
	failures, err := run.ReportOn(result.Needs, result.Failures)
	if err != nil {
		return err
	}
	opts := f.audit.report
	opts.FailOn = finding.Level(f.audit.failOn)
	opts.Version = version()
	opts.Color = terminal.Color(std.out)
	opts.Warn = func(message string) { say(std.err, message) }
	err = run.WriteFiles(ctx, failures, outputs, opts)
	if prints {
		err = errors.Join(err, run.Write(ctx, std.out, f.audit.format, failures, opts))
	}
	return err
}
