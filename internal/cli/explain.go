package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
	"github.com/manifest-audit/audit/internal/report"
)

func explainCommand() command {
	return command{
		name:     "explain",
		usage:    "[flags] RULE",
		summary:  "Show one rule with its example and remedy",
		examples: "audit explain quota/exceeded",
		minArgs:  1,
		maxArgs:  1,
		choices: func() ([]string, error) {
			rules, err := builtinRules()
			return ruleIDs(rules), err
		},
		setup: func(flags *pflag.FlagSet) action {
			load := engineFlags(flags)
			return func(ctx context.Context, std streams, args []string) error {
				eng, err := load(ctx, std)
				if err != nil {
					return err
				}
				return explain(ctx, std, eng.Rules(), args[0])
			}
		},
	}
}

func ruleIDs(rules []finding.Rule) []string {
	ids := make([]string, len(rules))
	for i, rule := range rules {
		ids[i] = rule.ID
	}
	return ids
}

func explain(ctx context.Context, std streams, rules []finding.Rule, id string) error {
	i := slices.Index(ruleIDs(rules), id)
	if i < 0 {
		return fmt.Errorf("unknown rule %q%s\nsee 'audit rules'", id, suggest.Hint(id, ruleIDs(rules)))
	}
	rule := rules[i]
	return std.print(ctx, func(w io.Writer) error {
		fmt.Fprintf(w, "%s[%s]: %s\n", rule.Level, rule.ID, report.Lines(rule.Title))
		for _, part := range [][2]string{{"", rule.Description}, {"Example:\n", rule.Example}, {"Remedy:\n", rule.Help}} {
			if part[1] != "" {
				fmt.Fprintf(w, "\n%s  %s\n", part[0], strings.ReplaceAll(report.Lines(strings.TrimSpace(part[1])), "\n", "\n  "))
			}
		}
		return nil
	})
}
