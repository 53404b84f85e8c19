package main

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/completion"
	"github.com/manifest-audit/audit/internal/report"
)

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
		choices: func() ([]string, error) { return completion.Shells(), nil },
		setup:   withoutFlags(printCompletion),
	}
}

func printCompletion(ctx context.Context, std streams, args []string) error {
	root, err := auditCommand().describe()
	if err != nil {
		return err
	}
	for _, c := range commands() {
		sub, err := c.describe()
		if err != nil {
			return err
		}
		root.Commands = append(root.Commands, sub)
	}
	return std.print(ctx, func(w io.Writer) error { return completion.Write(w, args[0], root) })
}

func (c command) describe() (completion.Command, error) {
	described := completion.Command{Name: c.name, Summary: c.summary}
	flags, _ := c.flags()
	visitShown(flags, func(f *pflag.Flag) {
		_, usage := pflag.UnquoteUsage(f)
		flag := completion.Flag{Name: f.Name, Short: f.Shorthand, Summary: usage, TakesValue: f.NoOptDefVal == ""}
		switch value := f.Value.(type) {
		case choiceFlag:
			flag.Choices = value.choices
		case *outputsFlag:
			for _, format := range report.Formats() {
				flag.Choices = append(flag.Choices, format+"=")
			}
		}
		described.Flags = append(described.Flags, flag)
	})
	var err error
	if c.choices != nil {
		described.Choices, err = c.choices()
	}
	return described, err
}
