package main

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/report"
	runner "github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/terminal"
)

func renderCommand() command {
	return command{
		name:    "render",
		usage:   "[flags] [PATH...]",
		summary: "Print the objects as the cluster will see them",
		details: `Kustomizations are built, kro instances expanded, LimitRange defaults applied and sidecars injected.
The values of Secrets are left out. What could not be read or expanded goes to standard error, with exit code 1.`,
		examples: "audit render clusters/prod\naudit render --target prod",
		maxArgs:  unlimited,
		setup: func(flags *pflag.FlagSet) action {
			var req runner.Request
			inputFlags(flags, &req)
			return func(ctx context.Context, std streams, paths []string) error { return render(ctx, std, req, paths) }
		},
	}
}

func render(ctx context.Context, std streams, req runner.Request, paths []string) error {
	progress := terminal.StartProgress(std.err)
	defer progress.Stop()
	req, err := withStdin(ctx, std, progress, req, paths)
	if err != nil {
		return err
	}
	job, err := plan(progress, req)
	if err != nil {
		return err
	}
	eng, err := job.NewEngine()
	if err != nil {
		return err
	}
	rendering, err := job.Render(ctx, eng)
	if err != nil {
		return err
	}
	progress.Stop()
	if err := std.print(ctx, func(w io.Writer) error { return rendering.WriteYAML(w) }); err != nil {
		return err
	}
	if len(rendering.Problems.Findings) > 0 {
		err = report.WriteBrief(std.err, rendering.Problems, report.Options{Color: terminal.Color(std.err)})
	}
	if err == nil && runner.Failed(rendering.Problems, finding.Error) {
		return errFindings
	}
	return err
}
