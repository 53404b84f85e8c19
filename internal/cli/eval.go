package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/run"
)

func evalCommand() command {
	return command{
		name:    "eval",
		usage:   "[--input FILE] QUERY",
		summary: "Print the value of a Rego query as JSON",
		details: "The query can use audit's builtins, its Rego library and your policies. One that is undefined gives exit code 1.",
		examples: `audit eval 'quantity.calc("cpu*50%", {"cpu": "200m"})'
audit eval --input web.yaml 'input.spec.replicas'`,
		minArgs: 1,
		maxArgs: 1,
		setup: func(flags *pflag.FlagSet) action {
			file := flags.StringP("input", "i", "", "JSON or YAML `FILE` that the query sees as input, or - for standard input")
			load := engineFlags(flags)
			return func(ctx context.Context, std streams, args []string) error {
				eng, err := load(ctx, std)
				if err != nil {
					return err
				}
				return evaluate(ctx, std, eng, args[0], *file)
			}
		},
	}
}

func evaluate(ctx context.Context, std streams, eng *engine.Engine, query, file string) error {
	input, err := readValue(ctx, std, file)
	if err != nil {
		return err
	}
	value, err := eng.Eval(ctx, query, input)
	if errors.Is(err, engine.ErrUndefined) {
		say(std.err, err.Error())
		return errFindings
	}
	if err != nil {
		return err
	}
	return std.printJSON(ctx, value)
}

func readValue(ctx context.Context, std streams, name string) (manifest.Value, error) {
	if name == "" {
		return manifest.Value{}, nil
	}
	source := std.in
	if name != run.StdinPath {
		file, err := os.Open(name)
		if err != nil {
			return manifest.Value{}, err
		}
		defer func() { _ = file.Close() }() // Nothing was written.
		source = file
	}
	text, err := run.ReadAll(ctx, source)
	if err != nil {
		return manifest.Value{}, err
	}
	return document.ParseValue(name, text)
}

func (std streams) printJSON(ctx context.Context, value any) error {
	return std.print(ctx, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}
