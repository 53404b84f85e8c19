package resourceset

import (
	"errors"
	"fmt"
	"maps"
	"text/template"

	sprig "github.com/go-task/slim-sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/derive/traced"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// A program is a parsed template with the input that it is run for.
type program struct {
	template *traced.Template
	inputs   map[string]any
}

func compile(text string) (*program, *fault) {
	p := &program{}
	var failure *traced.Failure
	p.template, failure = traced.Parse(template.New("resourceset").Delims("<<", ">>").Option("missingkey=error").Funcs(p.functions()), text)
	if failure != nil {
		return nil, &fault{Offset: failure.Offset, Cause: failure.Cause}
	}
	return p, nil
}

// functions returns the operator's. It has slim-sprig, which lacks some of what a chart can call.
func (p *program) functions() template.FuncMap {
	const longestLabel = 63
	slug.MaxLength = longestLabel
	functions := sprig.HermeticTxtFuncMap()
	maps.Copy(functions, template.FuncMap{
		"inputs":  func() any { return p.inputs },
		"slugify": slug.Make,
		"toYaml": func(value any) string {
			text, _ := yaml.Marshal(value) // The operator gives "" too.
			return string(text)
		},
		"mustToYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return string(text), err
		},
		// These would differ from run to run.
		"randInt": func(least, _ int) int { return least },
		"ago":     func(any) string { return "0s" },
	})
	maps.Copy(functions, helm.SortingFuncs())
	return functions
}

// yamlOf writes an item of resources as the operator does before it runs it: with sorted keys, and long lines folded.
func yamlOf(resource manifest.Value) string {
	text, _ := yaml.Marshal(resource) // A Value is valid JSON.
	return string(text)
}

// run returns the template's text for an input, and the offset in the template of what began each line.
func (p *program) run(values manifest.Value, room int) (string, []int32, *fault) {
	p.inputs, _ = values.Any().(map[string]any)
	out, failure := p.template.Run(nil, traced.Limits{Bytes: room})
	switch {
	case failure == nil:
		return out.Text, out.Lines, nil
	case errors.Is(failure.Err, traced.ErrTooLong):
		return "", nil, &fault{Offset: noOffset, Cause: fmt.Sprintf("it gives more than %d MiB", maxOutputBytes>>20)}
	}
	return "", nil, &fault{Offset: failure.Offset, Cause: failure.Cause}
}
