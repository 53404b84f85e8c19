package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/report/terminal"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/run/krm"
)

func fnCommand() command {
	return command{
		name:    "fn",
		usage:   "[flags]",
		summary: "Run as a KRM function under kustomize or kpt",
		details: `Reads a ResourceList on standard input, and writes it back with the same items and the findings as results.
The report goes to standard error. Plain audit does the same when it is given no path and finds a ResourceList.`,
		examples: `kustomize build --enable-alpha-plugins --enable-exec ci/prod
kpt fn eval shop --exec "audit fn" -- failOn=warning`,
		setup: func(flags *pflag.FlagSet) action {
			a := &auditFlags{format: "text"}
			a.declare(flags)
			// Only the ResourceList may go to standard output, and only the items can be audited.
			for _, name := range []string{"version", "base", "baseline", "suggest", "prefer"} {
				flags.Lookup(name).Hidden = true
			}
			flags.Lookup("format").Usage = "`FORMAT` of the report on standard error"
			return func(ctx context.Context, std streams, _ []string) error {
				if terminal.Is(std.in) {
					return errors.New("audit fn reads a ResourceList on standard input, which is a terminal")
				}
				var err error
				if a.request.Stdin, err = run.ReadAll(ctx, std.in); err != nil {
					return fmt.Errorf("read standard input: %w", err)
				}
				return a.function(ctx, std, a.request)
			}
		},
	}
}

var errNotTheFunction = errors.New("kpt or kustomize would take this output for the function's answer, and put it in place of " +
	"the manifests; run plain audit, or audit fn")

// isFunction reports whether a command line without the word fn is a run as a function. A runner that was told to pass
// "-" still needs its items back.
func isFunction(paths []string, stdin []byte) bool {
	return len(paths) == 0 && krm.Detect(stdin) || slices.Equal(paths, []string{run.StdinPath}) && krm.FromRunner(stdin)
}

// function audits the ResourceList in req. Whatever happens, it either sends the list back or fails.
func (a *auditFlags) function(ctx context.Context, std streams, req run.Request) error {
	fn, err := run.NewFunction(ctx, req)
	if err != nil {
		return err
	}
	opts := a.report
	opts.Version, opts.Color = version(), terminal.Color(std.err)
	opts.Warn = func(message string) { say(std.err, message) }
	if advice := fn.List.Advice(fn.Sources); advice != "" {
		opts.Warn(advice)
	}
	result, err := fn.Audit(ctx, a.outputs, opts.Warn)
	if err != nil {
		result = &finding.Report{Findings: fn.ConfigFindings(err)}
		if len(result.Findings) > 0 {
			mistakes := make([]error, len(result.Findings))
			for i, f := range result.Findings {
				mistakes[i] = fmt.Errorf("%s: error[%s]: %s", f.Location, f.Rule, f.Message)
			}
			err = errors.Join(mistakes...)
		}
		return errors.Join(err, reply(ctx, std, fn, result))
	}
	opts.FailOn = fn.Job.FailOn(finding.Level(a.failOn), result)
	err = errors.Join(run.WriteFiles(ctx, result, fn.Outputs, opts), reply(ctx, std, fn, result))
	// kustomize shows no results, and skips a function in silence if a flag is missing, so the log always gets a line.
	if a.format != "text" || opts.Verbose {
		err = errors.Join(err, run.Write(ctx, std.err, a.format, result, opts))
	}
	if a.format != "text" || !opts.Verbose {
		err = errors.Join(err, report.WriteBrief(std.err, result, opts))
	}
	if err == nil && run.Failed(result, opts.FailOn) {
		return errFindings
	}
	return err
}

func reply(ctx context.Context, std streams, fn *run.Function, result *finding.Report) error {
	text, err := fn.List.Reply(fn.Sources, result.Findings)
	if err != nil {
		return err
	}
	return std.print(ctx, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}
