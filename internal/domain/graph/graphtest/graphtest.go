// Package graphtest writes short kro definitions for tests.
package graphtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// R returns a ResourceGraphDefinition of the kind App. Schema is more fields of spec.schema, in flow style.
func R(schema string, nodes ...string) string { return Definition("App", schema, nodes...) }

// Definition is R for any kind.
func Definition(kind, schema string, nodes ...string) string {
	return fmt.Sprintf("---\napiVersion: kro.run/v1alpha1\nkind: ResourceGraphDefinition\nmetadata: {name: %s}\nspec:\n"+
		"  schema: {apiVersion: v1, kind: %s, %s}\n  resources: %s\n", strings.ToLower(kind), kind, schema, list(nodes))
}

// G returns one of kro's Graphs, in the namespace shop.
func G(nodes ...string) string { return graphOf("kro.run", nodes) }

// X returns one of the prototype's Graphs, in the namespace shop.
func X(nodes ...string) string { return graphOf("experimental.kro.run", nodes) }

func graphOf(group string, nodes []string) string {
	return fmt.Sprintf("---\napiVersion: %s/v1alpha1\nkind: Graph\nmetadata: {name: top, namespace: shop}\nspec:\n  nodes: %s\n", group, list(nodes))
}

func list(nodes []string) string { return "[\n    " + strings.Join(nodes, ",\n    ") + "]" }

// Node returns a node with these keys, in flow style.
func Node(id string, keys ...string) string {
	return "{id: " + id + ", " + strings.Join(keys, ", ") + "}"
}

// Quote makes any text a YAML string.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Template returns a node that makes an object named after it. Kind is as in "apps/v1 Deployment".
func Template(id, kind, fields string, modifiers ...string) string {
	return Named(id, strings.ToLower(id), kind, fields, modifiers...)
}

// Named is Template with another name.
func Named(id, name, kind, fields string, modifiers ...string) string {
	return Node(id, append(modifiers, "template: "+Object(kind, "name: "+Quote(name), fields))...)
}

// Object returns a manifest in flow style.
func Object(kind, metadata, fields string) string {
	apiVersion, kind, _ := strings.Cut(kind, " ")
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {%s}, %s}", apiVersion, kind, metadata, fields)
}

// Input is Object as a document of its own.
func Input(kind, metadata, fields string) string {
	return "---\n" + Object(kind, metadata, fields) + "\n"
}

// Instance returns the App shop/one.
func Instance(spec string) string {
	return Input("kro.run/v1 App", "name: one, namespace: shop", "spec: {"+spec+"}")
}

// Config returns a node that makes a ConfigMap whose data.v is the text.
func Config(id, text string, modifiers ...string) string {
	return Template(id, "v1 ConfigMap", "data: {v: "+Quote(text)+"}", modifiers...)
}

// Inventory reads YAML that must be well formed.
func Inventory(tb testing.TB, text string) *inventory.Inventory {
	tb.Helper()
	input := document.Read("test.yaml", []byte(text))
	inv, problems := inventory.New(input.Objects, "default")
	for _, problem := range append(input.Problems, problems...) {
		tb.Fatalf("%s: %s\n%s", problem.Location, problem.Message, text)
	}
	return inv
}

// Show returns a problem's code and the text that a report would underline.
func Show(text string, problem graph.Problem) string {
	at := problem.Object.Origin.Locate(problem.Spot)
	line := []rune(strings.Split(text, "\n")[at.Line-1])
	return string(problem.Code) + " " + string(line[max(at.Column-1, 0):min(max(at.EndColumn-1, at.Column), len(line))])
}
