package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/report/terminal"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/run/formula"
)

// noPath is the value of a bare --against, whose paths are arguments.
const noPath = "\x00"

type againstFlags struct {
	request run.Request
	formula formula.Formula
	format  string
	// paths are those given as --against=PATH.
	paths []string
	// expressionFirst says that the expression came before --against, and so is not the last argument.
	expressionFirst bool
}

func (a *againstFlags) declare(flags *pflag.FlagSet) {
	flags.Func("against", "try the expression on the workloads of the paths, which are read as an audit reads them", func(path string) error {
		if !flags.Changed("against") {
			a.expressionFirst = flags.NArg() == 1
		}
		if path != noPath {
			a.paths = append(a.paths, path)
		}
		return nil
	})
	flags.Lookup("against").NoOptDefVal = noPath
	f := &a.formula
	flags.Var(choiceFlag{&f.Key, formula.Keys()}, "resource",
		"the `KEY` that it gives: "+strings.Join(formula.Keys(), ", ")+" (default: its variable's request)")
	flags.Var(textFlag{&f.SidecarSet}, "sidecarset", "`NAME` of the SidecarSet, if there are several")
	flags.Var(textFlag{&f.Container}, "container", "`NAME` of its container, if there are several")
	flags.BoolVar(&f.Add, "add", false, "size one more sidecar in every workload, and leave the SidecarSets as they are")
	flags.Var(choiceFlag{&f.Mode, []string{"sum", "max"}}, "mode", "`MODE` of the aggregate: sum, max (default: the container's, else sum)")
	flags.Var(textFlag{&f.Targets}, "target-containers", "`REGEXP` for the names of the targets (default: the container's, else all)")
	flags.Var(choiceFlag{&a.format, []string{"text", "json"}}, "format", "`FORMAT` of the table: text (default), json")
	inputFlags(flags, &a.request)
}

func (a *againstFlags) run(ctx context.Context, std streams, args []string) error {
	at := len(args) - 1
	if a.expressionFirst {
		at = 0
	}
	f := a.formula
	f.Expression = args[at]
	f, err := f.Checked()
	if errors.Is(err, formula.ErrRefused) {
		if _, statErr := os.Stat(f.Expression); statErr == nil {
			return fmt.Errorf("%s is a path; give the expression last, as in audit calc --against PATH 'cpu*20%%'", f.Expression)
		}
		say(std.err, err.Error())
		return errFindings
	}
	if err != nil {
		return err
	}
	result, err := a.calculate(ctx, std, f, slices.Concat(a.paths, args[:at], args[at+1:]))
	if err != nil {
		return err
	}
	if a.format == "json" {
		err = std.printJSON(ctx, result.Table)
	} else {
		opts := report.Options{Color: terminal.Color(std.out)}
		err = std.print(ctx, func(w io.Writer) error { return report.WriteFormula(w, result.Table, result.Report, opts) })
	}
	if err != nil {
		return err
	}
	err = report.WriteFirstFindings(std.err, result.Report, report.Options{Color: terminal.Color(std.err)})
	if err == nil && result.Failed {
		return errFindings
	}
	return err
}

func (a *againstFlags) calculate(ctx context.Context, std streams, f formula.Formula, paths []string) (*run.Calculation, error) {
	progress := terminal.StartProgress(std.err)
	defer progress.Stop()
	job, eng, err := planPaths(ctx, std, progress, a.request, paths)
	if err != nil {
		return nil, err
	}
	return job.Calculate(ctx, eng, f)
}
