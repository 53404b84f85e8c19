package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/run/atomicfile"
	"github.com/manifest-audit/audit/internal/run/krm"
)

// commands lists the subcommands in the order of the help. Each has a file of its own.
func commands() []command {
	return []command{
		fetchCommand(),
		fixCommand(),
		renderCommand(),
		diffCommand(),
		usageCommand(),
		graphCommand(),
		calcCommand(),
		evalCommand(),
		rulesCommand(),
		explainCommand(),
		testCommand(),
		initCommand(),
		fnCommand(),
		completionCommand(),
		versionCommand(),
	}
}

// command is a subcommand, or with no name the audit itself.
type command struct {
	name string
	// usage shows the arguments, and summary is one line without a full stop.
	usage, summary string
	// details and examples are paragraphs of the help.
	details, examples string
	// minArgs and maxArgs bound the number of arguments; maxArgs may be unlimited.
	minArgs, maxArgs int
	// literal, if set, says whether the arguments hold no flag but --help, so that one may start with a dash.
	literal func(args []string) bool
	// choices, if set, returns the arguments that a shell should offer in place of files.
	choices func() ([]string, error)
	// setup declares the flags, and returns what to run once they are parsed.
	setup func(flags *pflag.FlagSet) action
}

const unlimited = -1

// action runs a command. It returns errFindings for exit code 1, and any other error for exit code 2.
type action func(ctx context.Context, std streams, args []string) error

// withoutFlags is the setup of a command that has none.
func withoutFlags(act action) func(*pflag.FlagSet) action {
	return func(*pflag.FlagSet) action { return act }
}

func commandNames() []string {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

func dispatch(ctx context.Context, std streams, args []string) error {
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	root := auditCommand().cobra(std)
	root.CompletionOptions.DisableDefaultCmd = true
	root.SetHelpCommand(&cobra.Command{Hidden: true})
	root.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault) // Paths, beside the commands.
	root.SetOut(std.out)
	root.SetErr(io.Discard)
	// A command comes first. Any later word is a path, whatever it is called.
	for _, c := range commands() {
		if len(args) > 0 && (args[0] == c.name || strings.HasPrefix(args[0], cobra.ShellCompRequestCmd)) {
			root.AddCommand(c.cobra(std))
			args = c.quoted(args)
		}
	}
	root.SetArgs(append([]string{}, args...)) // For nil, cobra would read os.Args.
	// cobra's help cannot fail, and ours must if kpt would take it for an answer.
	var helpErr error
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) { helpErr = cmd.RunE(cmd, args) })
	err := root.ExecuteContext(ctx)
	return cmp.Or(err, helpErr)
}

// quoted keeps the arguments of a literal command from being taken for flags.
func (c command) quoted(args []string) []string {
	if c.literal == nil || args[0] != c.name || len(args) < 2 || !c.literal(args[1:]) || slices.Contains([]string{"--", "-h", "--help"}, args[1]) {
		return args
	}
	return slices.Insert(slices.Clone(args), 1, "--")
}

func (c command) cobra(std streams) *cobra.Command {
	cmd := &cobra.Command{Use: cmp.Or(c.name, "audit"), Short: c.summary, Args: cobra.ArbitraryArgs, SilenceErrors: true, SilenceUsage: true}
	flags := cmd.Flags()
	flags.SortFlags = false
	act := c.setup(flags)
	flags.BoolP("help", "h", false, "show this help")
	c.offerChoices(cmd)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return c.misused(flagError(flags, err)) })
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.check(flags, args); err != nil {
			return err
		}
		if flags.Changed("help") {
			return std.print(cmd.Context(), func(w io.Writer) error { return c.writeHelp(w, flags) })
		}
		tuneGC(cmd.Context(), flags.Changed("base") || flags.Changed("suggest") || c.name == "fix")
		return act(cmd.Context(), std, args)
	}
	return cmd
}

// check refuses a command line before anything is printed.
func (c command) check(flags *pflag.FlagSet, args []string) error {
	isFunction := (c.name == "" || c.name == "fn") && !flags.Changed("help") && !flags.Changed("version")
	switch {
	case !isFunction && krm.StartedByKpt():
		return errNotTheFunction
	case flags.Changed("help"):
	case len(args) < c.minArgs:
		return c.misused("usage: " + c.synopsis())
	case len(args) > c.maxArgs && c.maxArgs != unlimited:
		return c.misused(fmt.Sprintf("unexpected argument %q", args[c.maxArgs]))
	}
	return nil
}

func (c command) path() string     { return strings.TrimSpace("audit " + c.name) }
func (c command) synopsis() string { return strings.TrimSpace(c.path() + " " + c.usage) }

func (c command) misused(message string) error {
	return fmt.Errorf("%s\nsee '%s --help'", message, c.path())
}

func (c command) writeHelp(w io.Writer, flags *pflag.FlagSet) error {
	fmt.Fprintf(w, "%s.\n\nUsage:\n  %s\n", c.summary, c.synopsis())
	if c.name == "" {
		fmt.Fprint(w, "  audit COMMAND ...\n")
	}
	if c.details != "" {
		fmt.Fprintf(w, "\n%s\n", c.details)
	}
	fmt.Fprint(w, "\nExamples:\n")
	for line := range strings.SplitSeq(c.examples, "\n") {
		fmt.Fprintf(w, "  %s\n", line)
	}
	if c.name == "" {
		fmt.Fprint(w, "\nCommands:\n")
		for _, sub := range commands() {
			fmt.Fprintf(w, "  %-12s%s\n", sub.name, sub.summary)
		}
	}
	fmt.Fprint(w, "\nFlags:\n")
	visitShown(flags, func(f *pflag.Flag) {
		short := ""
		if f.Shorthand != "" {
			short = "-" + f.Shorthand + ","
		}
		value, usage := pflag.UnquoteUsage(f)
		if f.NoOptDefVal != "" {
			value = ""
		}
		fmt.Fprintf(w, "  %-3s %-27s %s\n", short, "--"+f.Name+" "+value, usage)
	})
	return nil
}

// print gives fill a buffer on stdout, and returns the error of any write to it.
func (std streams) print(ctx context.Context, fill func(w io.Writer) error) error {
	return atomicfile.Stream(ctx, std.out, fill)
}
