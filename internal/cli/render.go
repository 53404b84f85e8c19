package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/report/terminal"
	"github.com/manifest-audit/audit/internal/run"
)

func renderCommand() command {
	return command{
		name:    "render",
		usage:   "[flags] [PATH...]",
		summary: "Print the objects as the cluster will see them",
		details: `Kustomizations are built, kro instances expanded, LimitRange defaults applied and sidecars injected.
The values of Secrets are left out. What could not be read or expanded goes to standard error, with exit code 1.`,
		examples: "audit render clusters/prod\naudit render --target prod --format json",
		maxArgs:  unlimited,
		setup: func(flags *pflag.FlagSet) action {
			var req run.Request
			format := "yaml"
			flags.Var(choiceFlag{&format, []string{"yaml", "json"}}, "format", "`FORMAT` of the objects: yaml (default), or json for one List")
			inputFlags(flags, &req)
			return func(ctx context.Context, std streams, paths []string) error {
				return render(ctx, std, req, paths, format)
			}
		},
	}
}

func render(ctx context.Context, std streams, req run.Request, paths []string, format string) error {
	rendering, err := renderTargets(ctx, std, req, paths)
	if err != nil {
		return err
	}
	if format == "json" {
		err = std.printJSON(ctx, rendering.List())
	} else {
		err = std.print(ctx, rendering.WriteYAML)
	}
	if err != nil {
		return err
	}
	return reportProblems(std, rendering.Problems)
}

func renderTargets(ctx context.Context, std streams, req run.Request, paths []string) (*run.Rendering, error) {
	progress := terminal.StartProgress(std.err)
	defer progress.Stop()
	job, eng, err := planPaths(ctx, std, progress, req, paths)
	if err != nil {
		return nil, err
	}
	return job.Render(ctx, eng)
}

// reportProblems writes to standard error why the output may be unfinished.
func reportProblems(std streams, problems *finding.Report) error {
	var err error
	if len(problems.Findings) > 0 {
		err = report.WriteBrief(std.err, problems, report.Options{Color: terminal.Color(std.err)})
	}
	if err == nil && run.Failed(problems, finding.Error) {
		return errFindings
	}
	return err
}
