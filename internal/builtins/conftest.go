package builtins

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// FileReader reads a file whose name is relative to the Rego file that asks for it.
type FileReader func(caller, name string) ([]byte, error)

// files is Env with the Rego file that a call is in.
type files struct {
	env    *Env
	caller string
}

func conftestBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define2("parse_config(parser, text)", "conftest's: the value of `\"yaml\"` or `\"json\"` text. Several documents give an array.",
			func(_ *Env, parser, text string) (manifest.Value, error) { return parseConfig(parser, "text", text) }),
		defineReader("parse_config_file(path)",
			"conftest's: `parse_config` of a file. The path is relative to the calling file, and must stay within the policy directory.",
			files.parse),
		defineReader("parse_combined_config_files(paths)", "conftest's: those files as the input of `--combine`.", files.combine),
	}
}

func defineReader[A, R any](signature, doc string, f func(files, A) (R, error)) *topdown.Builtin {
	return define(signature, doc, f, func(c *call) (R, error) {
		a := argument[A](c, 0)
		return invoke(c, func() (R, error) { return f(files{c.env, c.file}, a) })
	})
}

func parseConfig(parser, name, text string) (manifest.Value, error) {
	if parser != "yaml" && parser != "json" {
		return manifest.Value{}, fmt.Errorf(`the parser is %.40q, but only "yaml" and "json" are supported`, parser)
	}
	documents, err := new(document.Reader).Documents(document.File{Name: name, Text: text})
	if err != nil || len(documents) == 0 {
		return manifest.Value{}, err
	}
	if len(documents) == 1 {
		return documents[0].Value, nil
	}
	var b manifest.Builder
	list := b.Open(manifest.List)
	for _, d := range documents {
		b.Value(d.Value)
	}
	b.Close(list)
	return b.Finish(), nil
}

func (f files) parse(name string) (manifest.Value, error) {
	if f.env.Files == nil {
		return manifest.Value{}, errors.New("only a file of a policy directory can read files")
	}
	if !slices.Contains([]string{"", ".yaml", ".yml", ".json"}, path.Ext(name)) {
		return manifest.Value{}, fmt.Errorf("%.200s is neither YAML nor JSON", name)
	}
	text, err := f.env.Files(f.caller, name)
	if err != nil {
		return manifest.Value{}, err
	}
	return parseConfig("yaml", name, string(text))
}

// Combined is one entry of the input that conftest's --combine makes.
type Combined struct {
	Path     string         `json:"path"`
	Contents manifest.Value `json:"contents"`
}

func (f files) combine(names []string) ([]Combined, error) {
	var all []Combined
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		value, err := f.parse(name)
		if err != nil {
			return nil, err
		}
		if value.Kind() != manifest.List {
			all = append(all, Combined{name, value})
		}
		for _, each := range value.Items() {
			all = append(all, Combined{name, each})
		}
	}
	return all, nil
}
