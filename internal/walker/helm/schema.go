package helm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

const schemaFile = "values.schema.json"

// checkSchemas holds the values of a chart and of each subchart against its schema.
// https://github.com/helm/helm/blob/v4.3.2/pkg/chart/common/util/jsonschema.go
func (l *loadedChart) checkSchemas(loaded *chart.Chart, values map[string]any) error {
	var errs []error
	if err := l.checkSchema(loaded, values); err != nil {
		errs = append(errs, fmt.Errorf("%s:\n%w", loaded.Name(), err))
	}
	for _, sub := range loaded.Dependencies() {
		if own, given := values[sub.Name()].(map[string]any); given {
			errs = append(errs, l.checkSchemas(sub, own))
		}
	}
	return errors.Join(errs...)
}

// checkSchema passes over a schema that refers to anything outside itself.
func (l *loadedChart) checkSchema(loaded *chart.Chart, values map[string]any) error {
	if loaded.Schema == nil {
		return nil
	}
	schema, err := l.schemas.Get(loaded.Raw[0], func() (*jsonschema.Schema, error) { return compileSchema(loaded.Schema) })
	if _, refersOutside := errors.AsType[*jsonschema.LoadURLError](err); refersOutside {
		return nil
	}
	if err != nil {
		return err
	}
	invalid, failed := errors.AsType[*jsonschema.ValidationError](schema.Validate(values))
	if !failed {
		return nil
	}
	// The first line names the schema, and the others come in the order of a map.
	_, causes, _ := strings.Cut(invalid.Error(), "\n")
	lines := strings.Split(causes, "\n")
	for i, line := range lines {
		lines[i] = withSortedList(line)
	}
	slices.Sort(lines)
	return errors.New(strings.Join(lines, "\n"))
}

// withSortedList puts the names in a complaint about unknown keys in order.
func withSortedList(line string) string {
	const before, after = "additional properties ", " not allowed"
	start, rest, found := strings.Cut(line, before)
	if !found {
		return line
	}
	names := strings.Split(strings.TrimSuffix(rest, after), ", ")
	slices.Sort(names)
	return start + before + strings.Join(names, ", ") + after
}

func compileSchema(text []byte) (*jsonschema.Schema, error) {
	const url = "file:///" + schemaFile
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s is not JSON: %w", schemaFile, err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // It knows no scheme.
	if err := compiler.AddResource(url, parsed); err != nil {
		return nil, err
	}
	return compiler.Compile(url)
}
