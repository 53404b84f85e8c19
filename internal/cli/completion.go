package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/manifest/suggest"
	"github.com/manifest-audit/audit/internal/report"
)

func shells() []string { return []string{"bash", "zsh", "fish", "powershell"} }

func completionCommand() command {
	return command{
		name:    "completion",
		usage:   "SHELL",
		summary: "Print the completion script for bash, zsh, fish or powershell",
		examples: `source <(audit completion bash)
audit completion zsh > "${fpath[1]}/_audit"
audit completion fish > ~/.config/fish/completions/audit.fish
audit completion powershell | Out-String | Invoke-Expression`,
		minArgs: 1,
		maxArgs: 1,
		choices: func() ([]string, error) { return shells(), nil },
		setup:   withoutFlags(printCompletion),
	}
}

func printCompletion(ctx context.Context, std streams, args []string) error {
	root := &cobra.Command{Use: "audit"}
	return std.print(ctx, func(w io.Writer) error {
		switch args[0] {
		case "bash":
			return root.GenBashCompletionV2(w, true)
		case "zsh":
			return root.GenZshCompletion(w)
		case "fish":
			return root.GenFishCompletion(w, true)
		case "powershell":
			return root.GenPowerShellCompletionWithDesc(w)
		}
		return fmt.Errorf("unknown shell %q%s", args[0], suggest.Hint(args[0], shells()))
	})
}

// offerChoices tells cobra which words a shell should offer in place of files.
func (c command) offerChoices(cmd *cobra.Command) {
	if c.choices != nil {
		cmd.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			choices, _ := c.choices() // A shell has nowhere to show an error.
			return choices, cobra.ShellCompDirectiveNoFileComp
		}
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		var offer cobra.CompletionFunc
		switch value := f.Value.(type) {
		case choiceFlag:
			offer = cobra.FixedCompletions(value.choices, cobra.ShellCompDirectiveNoFileComp)
		case *outputsFlag:
			var starts []string
			for _, format := range report.Formats() {
				starts = append(starts, format+"=")
			}
			offer = cobra.FixedCompletions(starts, cobra.ShellCompDirectiveNoSpace)
		default:
			return
		}
		_ = cmd.RegisterFlagCompletionFunc(f.Name, offer) // It fails only for a flag that does not exist.
	})
}
