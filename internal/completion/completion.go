// Package completion writes shell completion scripts. A script holds all that it offers, and never runs the program.
package completion

import (
	"embed"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/template"

	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

//go:embed scripts
var scripts embed.FS

// Command is the program, whose Name is empty, or one of its subcommands.
type Command struct {
	Name, Summary string
	Flags         []Flag
	// Choices are its arguments. Without any, a shell offers files.
	Choices  []string
	Commands []Command
}

// Flag is one flag of a Command.
type Flag struct {
	Name, Short, Summary string
	TakesValue           bool
	// Choices are its values. Without any, a shell offers files.
	Choices []string
}

// All returns the command and its subcommands.
func (c Command) All() []Command { return append([]Command{c}, c.Commands...) }

// Names returns the names of the subcommands.
func (c Command) Names() []string {
	var names []string
	for _, sub := range c.Commands {
		names = append(names, sub.Name)
	}
	return names
}

// FlagNames returns every spelling of every flag.
func (c Command) FlagNames() []string {
	var names []string
	for _, f := range c.Flags {
		names = append(names, f.Spellings()...)
	}
	return names
}

// Spellings returns the flag as it can be typed.
func (f Flag) Spellings() []string {
	if f.Short == "" {
		return []string{"--" + f.Name}
	}
	return []string{"--" + f.Name, "-" + f.Short}
}

// Shells returns the shells that Write knows.
func Shells() []string { return []string{"bash", "zsh", "fish", "powershell"} }

// Write writes the script for a shell.
func Write(w io.Writer, shell string, root Command) error {
	if !slices.Contains(Shells(), shell) {
		return fmt.Errorf("unknown shell %q%s", shell, suggest.Hint(shell, Shells()))
	}
	script, err := template.New(shell+".tmpl").Funcs(template.FuncMap{
		"words": func(words []string) string { return strings.Join(words, " ") },
		// Each shell escapes a quote in its own way, and a description does as well without one.
		"quoted": func(text string) string { return "'" + strings.NewReplacer("'", "", `\`, "").Replace(text) + "'" },
	}).ParseFS(scripts, "scripts/"+shell+".tmpl")
	if err != nil {
		return err
	}
	return script.Execute(w, root)
}
