package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/report/terminal"
	"github.com/manifest-audit/audit/internal/run"
)

func diffCommand() command {
	return command{
		name:    "diff",
		usage:   "--base REF [flags] [PATH...]",
		summary: "Print how a change alters the objects that the cluster will see",
		details: `Both sides are rendered as by audit render. A Secret shows which keys changed, and no value.

Exit code 0: both sides were read in full. 1: something could not be read or followed, and is listed. 2: could not run.`,
		examples: "audit diff --base origin/main\naudit diff --base origin/main --format markdown clusters/prod",
		maxArgs:  unlimited,
		setup: func(flags *pflag.FlagSet) action {
			d := &diffFlags{format: "text"}
			flags.Var(textFlag{&d.request.Base}, "base", "compare with the merge base of `REF` (required)")
			flags.Var(choiceFlag{&d.format, report.DiffFormats()}, "format", "`FORMAT` of the diff: text (default), markdown, json")
			inputFlags(flags, &d.request)
			flags.BoolVarP(&d.verbose, "verbose", "v", false, "also show chart version labels, checksum annotations and the hashes of generated names")
			return d.run
		},
	}
}

type diffFlags struct {
	request run.Request
	format  string
	verbose bool
}

func (d *diffFlags) run(ctx context.Context, std streams, paths []string) error {
	if d.request.Base == "" {
		return errors.New("name the revision to compare with, as in: audit diff --base origin/main")
	}
	diff, err := d.compare(ctx, std, paths)
	if err != nil {
		return err
	}
	opts := report.Options{Verbose: d.verbose, Color: terminal.Color(std.out)}
	err = std.print(ctx, func(w io.Writer) error { return report.WriteDiff(w, d.format, diff, opts) })
	if err == nil && len(diff.Unseen) > 0 {
		return errFindings
	}
	return err
}

func (d *diffFlags) compare(ctx context.Context, std streams, paths []string) (*finding.Diff, error) {
	progress := terminal.StartProgress(std.err)
	defer progress.Stop()
	job, _, err := planPaths(ctx, std, progress, d.request, paths)
	if err != nil {
		return nil, err
	}
	return job.Diff(ctx, d.verbose)
}
