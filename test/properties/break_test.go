package properties

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/test/scenario"
	"github.com/manifest-audit/audit/test/testenv"
)

// damages is how many fields of one input are broken, one at a time.
const damages = 12

// deleted, as a new value, takes the field away.
type deleted struct{}

// field is a place in a list of documents. The path starts with the document's index.
type field struct {
	path  manifest.Path
	value any
}

func fields(path manifest.Path, value any) []field {
	var found []field
	if len(path) > 1 && value != nil {
		found = append(found, field{path, value})
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, fields(path.With(key), value[key])...)
		}
	case []any:
		for i, item := range value {
			found = append(found, fields(path.With(i), item)...)
		}
	}
	return found
}

// replaced returns a copy of value with another at the path.
func replaced(value any, path manifest.Path, other any) any {
	if len(path) == 0 {
		return other
	}
	if key, ok := path[0].(string); ok {
		m := maps.Clone(value.(map[string]any))
		m[key] = replaced(m[key], path[1:], other)
		maps.DeleteFunc(m, func(_ string, v any) bool { return v == deleted{} })
		return m
	}
	list, i := slices.Clone(value.([]any)), path[0].(int)
	list[i] = replaced(list[i], path[1:], other)
	return slices.DeleteFunc(list, func(v any) bool { return v == deleted{} })
}

func parse(t *rapid.T, text []byte) []any {
	var documents []any
	for _, o := range document.Read("input.yaml", text).Objects {
		var value any
		if err := json.Unmarshal([]byte(o.Value.String()), &value); err != nil {
			t.Fatal(err)
		}
		documents = append(documents, value)
	}
	return documents
}

// write puts document i on line 2i+2.
func write(documents any) []byte {
	var objects []*scenario.Object
	for _, each := range documents.([]any) {
		objects = append(objects, &scenario.Object{Fields: each.(map[string]any)})
	}
	return scenario.Text(objects)
}

// mistyped returns values that no API server decodes in the place of this one, and deleted if it is required.
func mistyped(f field) []any {
	var values []any
	switch f.value.(type) {
	case map[string]any:
		values = []any{"text", 7, true, []any{"item"}}
	case []any:
		values = []any{"text", 7, false, map[string]any{"key": "value"}}
	case bool:
		values = []any{"true", 1, []any{}}
	case string:
		values = []any{false, []any{"item"}, map[string]any{"key": "value"}}
	default:
		values = []any{"seven", true, []any{1}, map[string]any{}}
	}
	for _, required := range []string{"apiVersion", "kind", "spec.template", "spec.containers", "spec.scaleTargetRef"} {
		if f.path[1:].String() == required {
			values = append(values, deleted{})
		}
	}
	return values
}

// A run with several errors goes on failing whatever is broken, so this asks for more: unless the broken object is
// reported as an error, every error stays and no sum falls unmarked.
func TestBreakingAnObjectHidesNothing(t *testing.T) {
	testenv.Long(t)
	e := newEngine(t, 0)
	rapid.Check(t, func(t *rapid.T) {
		documents, d := parse(t, scenario.Text(drawCluster(t, 1))), dice(t)
		before, all := audit(t, e, write(documents)), fields(nil, documents)
		for range damages {
			f := all[d.IntN(len(all))]
			values := mistyped(f)
			value := values[d.IntN(len(values))]
			after := audit(t, e, write(replaced(documents, f.path, value)))
			if lost := hidden(before, after, 2*f.path[0].(int)+2); lost != "" {
				kind := documents[f.path[0].(int)].(map[string]any)["kind"]
				t.Fatalf("with %#v at %s of a %s there is no error on it, and %s", value, f.path[1:], kind, lost)
			}
		}
	})
}

func hidden(before, after *finding.Report, line int) string {
	if slices.ContainsFunc(after.Findings, func(f finding.Finding) bool {
		// Without its kind a document cannot be told from a values file, so that is only a warning.
		return f.Location.Line == line && (f.Level == finding.Error || f.Rule == "input/not-a-manifest")
	}) {
		return ""
	}
	for _, old := range before.Findings {
		if old.Level == finding.Error && !slices.ContainsFunc(after.Findings, func(f finding.Finding) bool { return f.ID == old.ID }) {
			return fmt.Sprintf("this is gone: %s: %s", old.Rule, old.Message)
		}
	}
	row := after.Reservations[0]
	for key, was := range before.Reservations[0].Peak {
		if row.Complete && !rising(was, row.Peak[key]) {
			return fmt.Sprintf("the peak of %s fell from %s to %q", key, was, row.Peak[key])
		}
	}
	return ""
}

func garbage(d *rand.Rand) any {
	values := []any{
		deleted{}, deleted{}, deleted{}, nil, true, false, 0, -1, 1.5, 2147483647, 1e19, 1e300, "", " ", "text", "-1", "1e999", "9Ei", "200%", "a/b/c", "(", "%s\n\x00\u202e",
		"${UNSET}", "${schema.spec.x}", "<pending: x>", strings.Repeat("9", 400),
		[]any{}, []any{nil}, []any{1, "a"}, []any{[]any{}}, []any{map[string]any{}}, map[string]any{}, map[string]any{"": nil}, map[string]any{"name": 1},
	}
	return values[d.IntN(len(values))]
}

// Garbage may well be valid, and so may change any result. It must not stop a policy: audit sees to that.
func TestGarbageNeverStopsAPolicy(t *testing.T) {
	testenv.Long(t)
	e := newEngine(t, 0)
	spoil := func(t *rapid.T, text []byte, times int) {
		documents, d := parse(t, text), dice(t)
		all := fields(nil, documents)
		for range min(times, len(all)) {
			f := all[d.IntN(len(all))]
			audit(t, e, write(replaced(documents, f.path, garbage(d))))
		}
	}
	t.Run("drawn", rapid.MakeCheck(func(t *rapid.T) { spoil(t, scenario.Text(drawCluster(t, 1)), damages) }))
	// The examples reach the areas that the generator does not.
	t.Run("examples", rapid.MakeCheck(func(t *rapid.T) {
		for _, rule := range e.Rules() {
			spoil(t, []byte(rule.Example), 1)
		}
	}))
}
