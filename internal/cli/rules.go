package cli

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/report"
)

func rulesCommand() command {
	return command{
		name:     "rules",
		usage:    "[flags]",
		summary:  "List the rules with their default levels",
		examples: "audit rules\naudit rules --policy policy --format json",
		setup: func(flags *pflag.FlagSet) action {
			format := "text"
			flags.Var(choiceFlag{&format, []string{"text", "json"}}, "format", "`FORMAT` of the list: text (default), json")
			load := engineFlags(flags)
			return func(ctx context.Context, std streams, _ []string) error {
				eng, err := load(ctx, std)
				if err != nil {
					return err
				}
				return listRules(ctx, std, eng.Rules(), format)
			}
		},
	}
}

func listRules(ctx context.Context, std streams, rules []finding.Rule, format string) error {
	if format == "json" {
		return std.printJSON(ctx, rules)
	}
	return std.print(ctx, func(w io.Writer) error {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, rule := range rules {
			fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Level, report.Lines(rule.Title))
		}
		return table.Flush()
	})
}

func builtinRules() ([]finding.Rule, error) {
	eng, err := engine.New(engine.Options{})
	if err != nil {
		return nil, err
	}
	return eng.Rules(), nil
}
