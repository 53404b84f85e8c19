package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/report/terminal"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/run/usage"
)

func usageCommand() command {
	return command{
		name:    "usage",
		usage:   "[flags] [PATH...]",
		summary: "Tabulate what each namespace or team reserves",
		details: `Each target has a row for each namespace, the largest requests.cpu first, and then its total, beside what its nodes
have if they are known. A figure that may lack something says "at least".

Exit code 0, even over a quota. 1: something could not be read, as standard error says. 2: could not run.`,
		examples: `audit usage --snapshot nodes.yaml clusters/prod
audit usage --group-by team --figure ceiling                # each team, with its autoscalers at their maximum
audit usage --key cpu --key nvidia.com/gpu --format csv`,
		maxArgs: unlimited,
		setup: func(flags *pflag.FlagSet) action {
			u := &usageFlags{format: "text", figure: string(finding.FigureTotal)}
			u.declare(flags)
			return u.run
		},
	}
}

type usageFlags struct {
	request                 run.Request
	format, figure, groupBy string
	keys                    listFlag
}

func (u *usageFlags) declare(flags *pflag.FlagSet) {
	figures := []string{string(finding.FigureTotal), string(finding.FigureCeiling), string(finding.FigurePeak)}
	flags.Var(textFlag{&u.groupBy}, "group-by", "rows by this `LABEL` of the workload, else of its Namespace")
	flags.Var(choiceFlag{&u.figure, figures}, "figure", "the `FIGURE` to show: total (default), ceiling, peak")
	flags.Var(&u.keys, "key", "a quota's `KEY` to show (repeatable; default: pods, cpu, memory, storage, extended resources)")
	flags.Var(choiceFlag{&u.format, report.UsageFormats()}, "format", "`FORMAT` of the table: text (default), markdown, csv, json")
	inputFlags(flags, &u.request)
}

func (u *usageFlags) run(ctx context.Context, std streams, paths []string) error {
	if u.groupBy != "" && len(validation.IsQualifiedName(u.groupBy)) > 0 {
		return fmt.Errorf("--group-by: %q is not the key of a label, as team or app.kubernetes.io/part-of are", u.groupBy)
	}
	result, err := u.tabulate(ctx, std, paths)
	if err != nil {
		return err
	}
	opts := report.Options{Color: terminal.Color(std.out), Warn: func(message string) { say(std.err, message) }}
	if err := std.print(ctx, func(w io.Writer) error { return report.WriteUsage(w, u.format, result.Table, result.Report, opts) }); err != nil {
		return err
	}
	err = report.WriteFirstFindings(std.err, result.Unread, report.Options{Color: terminal.Color(std.err)})
	if err == nil && run.Failed(result.Unread, finding.Error) {
		return errFindings
	}
	return err
}

func (u *usageFlags) tabulate(ctx context.Context, std streams, paths []string) (*run.Tabulation, error) {
	progress := terminal.StartProgress(std.err)
	defer progress.Stop()
	job, eng, err := planPaths(ctx, std, progress, u.request, paths)
	if err != nil {
		return nil, err
	}
	return job.Usage(ctx, eng, usage.Options{Figure: finding.Figure(u.figure), GroupBy: u.groupBy}, u.keys)
}
