package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/manifest/suggest"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/run/config"
)

// inputFlags declares the flags that say what to read.
func inputFlags(flags *pflag.FlagSet, req *run.Request) {
	flags.StringArrayVar(&req.Snapshots, "snapshot", nil,
		"`PATH` or URL of the cluster as it stands: AICR, kubectl get -o yaml, CRDs (repeatable)")
	flags.VarP(textFlag{&req.Namespace}, "namespace", "n", "`NAME` of the namespace for objects without one (default \"default\")")
	flags.Var((*pairsFlag)(&req.Criteria), "criteria", "AICR criteria that a snapshot cannot tell, as `KEY=VALUE,...`")
	configFlag(flags, req)
	flags.StringArrayVar(&req.Only, "target", nil, "run only the configuration's target of this `NAME` (repeatable)")
	flags.StringVar(&req.Root, "root", "", "`DIR` that reported paths are relative to, and that files may not leave (default: the git work tree)")
	flags.Var((*listFlag)(&req.Exclude), "exclude", "`GLOB` of files or directories that a walk leaves out, such as '**/tests' (repeatable)")
	flags.Var((*sourcesFlag)(&req.Sources), "source", "read a remote from a checkout or copy of it, as `URL=PATH` (repeatable)")
	flags.Var(textFlag{&req.Cache}, "cache", "`DIR` of what audit fetch downloads (default: $AUDIT_CACHE, else the user's cache directory)")
	flags.VarPF(negatedFlag{&req.NoFollow}, "follow", "", "audit what Flux and Argo CD deploy; --follow=false audits only the files").NoOptDefVal = "true"
	flags.BoolVar(&req.Tracked, "tracked", false, "leave out the files that git neither tracks nor ignores, as a commit would")
	flags.StringVar(&req.StdinName, "stdin-filename", "", "`NAME` to report for standard input")
	flags.StringVar(&req.SourceDir, "source-dir", "", "`DIR` of the kustomization or chart that standard input was rendered from")
}

func configFlag(flags *pflag.FlagSet, req *run.Request) {
	flags.Var(textFlag{&req.ConfigFile}, "config", "configuration `FILE` (default: the nearest .audit.yaml in the repository)")
	allowFlag(flags, &req.AllowPaths)
}

func allowFlag(flags *pflag.FlagSet, dirs *[]string) {
	flags.Var((*listFlag)(dirs), "allow-path", "`DIR` outside the repository that its files may name (repeatable)")
}

// textFlag refuses an empty value, which is what an unset variable in a CI job gives.
type textFlag struct{ value *string }

func (f textFlag) Type() string   { return "string" }
func (f textFlag) String() string { return *f.value }

func (f textFlag) Set(text string) error {
	if text == "" {
		return errors.New("the value is empty")
	}
	*f.value = text
	return nil
}

// choiceFlag is one of a few words.
type choiceFlag struct {
	value   *string
	choices []string
}

func (f choiceFlag) Type() string   { return "string" }
func (f choiceFlag) String() string { return *f.value }

func (f choiceFlag) Set(text string) error {
	if !slices.Contains(f.choices, text) {
		return fmt.Errorf("unknown value %q%s", text, suggest.Hint(text, f.choices))
	}
	*f.value = text
	return nil
}

// pairsFlag collects KEY=VALUE,...
type pairsFlag map[string]string

func (f *pairsFlag) Type() string   { return "pairs" }
func (f *pairsFlag) String() string { return "" }

func (f *pairsFlag) Set(text string) error {
	if *f == nil {
		*f = pairsFlag{}
	}
	for pair := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(pair, "=")
		if key, value = strings.TrimSpace(key), strings.TrimSpace(value); key == "" || value == "" {
			return fmt.Errorf("%q is not KEY=VALUE", pair)
		}
		if err := config.CheckCriterion(key, value); err != nil {
			return err
		}
		(*f)[key] = value
	}
	return nil
}

// outputsFlag collects FORMAT=FILE.
type outputsFlag []config.Output

func (f *outputsFlag) Type() string   { return "output" }
func (f *outputsFlag) String() string { return "" }

func (f *outputsFlag) Set(text string) error {
	format, file, _ := strings.Cut(text, "=")
	switch {
	case file == "" || file == "-":
		return fmt.Errorf("%q is not FORMAT=FILE; --format chooses what goes to standard output", text)
	case !slices.Contains(report.Formats(), format):
		return fmt.Errorf("unknown format %q%s", format, suggest.Hint(format, report.Formats()))
	}
	*f = append(*f, config.Output{Format: format, File: config.Path{Name: file}})
	return nil
}

// sourcesFlag collects URL=PATH. It splits at the last equals sign, since a URL may have some of its own.
type sourcesFlag []config.Source

func (f *sourcesFlag) Type() string   { return "source" }
func (f *sourcesFlag) String() string { return "" }

func (f *sourcesFlag) Set(text string) error {
	i := strings.LastIndex(text, "=")
	if i <= 0 || i == len(text)-1 {
		return errors.New("the value is not URL=PATH")
	}
	*f = append(*f, config.Source{URL: text[:i], Path: config.Path{Name: text[i+1:]}})
	return nil
}

// visitShown visits the flags that are not hidden.
func visitShown(flags *pflag.FlagSet, visit func(*pflag.Flag)) {
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			visit(f)
		}
	})
}

// flagError words an error of pflag's.
func flagError(flags *pflag.FlagSet, err error) string {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Sprintf("--%s: %v", invalid.GetFlag().Name, invalid.Unwrap())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err.Error()
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	name := "--" + unknown.GetSpecifiedName()
	return "unknown flag " + name + suggest.Hint(name, names)
}

// negatedFlag is a switch that is on by default, for a field that says that it is off.
type negatedFlag struct{ off *bool }

func (f negatedFlag) String() string { return strconv.FormatBool(f.off == nil || !*f.off) }

func (negatedFlag) Type() string { return "bool" }

func (f negatedFlag) Set(text string) error {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return errors.New("want true or false")
	}
	*f.off = !on
	return nil
}
