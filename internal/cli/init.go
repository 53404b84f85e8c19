package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/report/terminal"
	"github.com/manifest-audit/audit/internal/run/atomicfile"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/run/scaffold"
	"github.com/manifest-audit/audit/internal/walker/source"
)

func initCommand() command {
	return command{
		name:    "init",
		usage:   "[flags] [DIR]",
		summary: "Write a first " + config.FileName + " from what the directory holds",
		details: `It writes the fewest targets in which no object is defined twice. Directories that share an environment's name
(apps/staging, clusters/staging) become one, with what they deploy and what shares their namespaces. Tests and samples
are excluded. Review the result: it is a guess.`,
		examples: "audit init && audit\naudit init --print",
		maxArgs:  1,
		setup: func(flags *pflag.FlagSet) action {
			f := &initFlags{}
			flags.BoolVar(&f.onlyPrint, "print", false, "print the configuration, and write no file")
			flags.BoolVar(&f.force, "force", false, "replace a configuration that is already there")
			allowFlag(flags, &f.allow)
			return f.run
		},
	}
}

type initFlags struct {
	onlyPrint, force bool
	allow            []string
}

func (f *initFlags) run(ctx context.Context, std streams, args []string) error {
	dir := append(args, ".")[0]
	path := filepath.Join(dir, config.FileName)
	if _, err := os.Lstat(path); err == nil && !f.onlyPrint && !f.force {
		return fmt.Errorf("%s already exists; --print shows what would be written, and --force replaces it", path)
	}
	if target, err := os.Readlink(path); err == nil && !f.onlyPrint {
		return fmt.Errorf("%s is not written, because it is a link to %s; remove the link first", path, target)
	}
	progress := terminal.StartProgress(std.err)
	progress.Set("looking for manifests, kustomizations and charts")
	draft, err := scaffold.Survey(ctx, dir, f.allow)
	if progress.Stop(); err != nil {
		return err
	}
	text := func(w io.Writer) error {
		_, err := io.WriteString(w, draft.YAML())
		return err
	}
	if f.onlyPrint {
		return std.print(ctx, text)
	}
	home, _ := source.WorkTree(dir)
	to, err := source.New(source.Options{Root: home, Allow: f.allow}).Writable(path)
	if err != nil {
		return fmt.Errorf("%s is not written, because it %w", path, err)
	}
	if err := atomicfile.Write(ctx, path, to, text); err != nil {
		return err
	}
	return std.print(ctx, func(w io.Writer) error {
		fmt.Fprintf(w, "Wrote %s. Each target is one cluster:\n", path)
		for _, t := range draft.Targets {
			sources := t.Paths
			for _, chart := range t.Charts {
				sources = append(sources, chart.Path+" (chart)")
			}
			fmt.Fprintln(w, scaffold.OneLine("  "+t.Name+": "+scaffold.Few(sources)))
		}
		var excluded []string
		for _, e := range draft.Exclude {
			excluded = append(excluded, e.Path)
		}
		if len(excluded) > 0 {
			fmt.Fprintln(w, "Excluded, each with its reason in the file:", scaffold.OneLine(scaffold.Few(excluded)))
		}
		for _, remark := range draft.Remarks {
			fmt.Fprintln(w, "Note:", scaffold.OneLine(remark))
		}
		_, err := fmt.Fprintln(w, "Review it, then run: audit")
		return err
	})
}
