package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/run"
)

func graphCommand() command {
	return command{
		name:    "graph",
		usage:   "[flags] [PATH...]",
		summary: "Draw the dependencies of kro definitions, as Mermaid or DOT",
		details: `An arrow leads from a node to one that reads it, and is labelled with the fields that are read. A dashed one is
a soft dependency. An invalid definition is drawn too; its errors go to standard error, with exit code 1.`,
		examples: "audit graph platform/kro\naudit graph --format dot webapp.yaml | dot -Tsvg > webapp.svg",
		maxArgs:  unlimited,
		setup: func(flags *pflag.FlagSet) action {
			var req run.Request
			formats := report.DiagramFormats()
			format := formats[0]
			flags.Var(choiceFlag{&format, formats}, "format", "`FORMAT` of the diagram: "+strings.Join(formats, ", "))
			inputFlags(flags, &req)
			return func(ctx context.Context, std streams, paths []string) error {
				rendering, err := renderTargets(ctx, std, req, paths)
				if err != nil {
					return err
				}
				return draw(ctx, std, format, rendering.Problems)
			}
		},
	}
}

func draw(ctx context.Context, std streams, format string, problems *finding.Report) error {
	// A sidecar that cannot be sized takes nothing away from a diagram.
	problems.Findings = slices.DeleteFunc(problems.Findings, func(f finding.Finding) bool {
		return strings.HasPrefix(f.Rule, "sidecar/") || strings.HasPrefix(f.Rule, "injector/")
	})
	problems.Recount()
	if len(problems.Graphs) == 0 {
		if err := reportProblems(std, problems); err != nil {
			return err
		}
		return errors.New("there is no ResourceGraphDefinition or Graph among the inputs")
	}
	if err := std.print(ctx, func(w io.Writer) error { return report.WriteDiagram(w, format, problems) }); err != nil {
		return err
	}
	return reportProblems(std, problems)
}
