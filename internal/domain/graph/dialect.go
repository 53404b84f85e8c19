// Package graph is the model of a kro definition: the three dialects, the nodes that they have in common, and the
// problems found in them. Package compile types a definition, and package expand works out what it creates.
package graph

import (
	"strings"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph/scan"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Body is the key that says what a node does.
type Body string

// The bodies. No dialect has them all.
const (
	Template    Body = "template"
	ExternalRef Body = "externalRef"
	Ref         Body = "ref"
	Watch       Body = "watch"
	Def         Body = "def"
	Patch       Body = "patch"
	Inline      Body = "graph"
	Metric      Body = "metric"
)

// Reads reports whether the body looks objects up.
func (b Body) Reads() bool { return b == ExternalRef || b == Ref || b == Watch }

// Writes reports whether the body is a manifest, whole or partial.
func (b Body) Writes() bool { return b == Template || b == Patch }

// Verdict is what a dialect makes of a construct.
type Verdict int

// The verdicts.
const (
	Allowed Verdict = iota
	// Unsettled is refused by the reference controller, but allowed by its documentation or by later commits.
	Unsettled
	Refused
)

// Dialect is everything in which the three kinds of definition differ.
type Dialect struct {
	// Name is the dialect's name in the report.
	Name, APIVersion, Kind string
	// NodesKey is the field of spec that lists the nodes, and OtherKeys are the rest of spec's fields.
	NodesKey  string
	OtherKeys []string
	// HasSchema says that the definition declares a kind, and is expanded once for each instance of it.
	HasSchema bool
	Bodies    []Body
	Modifiers []string
	// MaxConditions and MaxIterators are 0 where there is no limit.
	MinNodes, MaxNodes, MaxConditions, MaxIterators int

	// IDPattern is a regular expression.
	IDPattern string
	Reserved  []string
	// NewlyReserved are the ids that only kro 0.10 and later refuse.
	NewlyReserved []string
	// FoldCase makes names that differ only in case collide.
	FoldCase bool
	// IteratorsShadow lets an iterator have the name of another node.
	IteratorsShadow bool

	Syntax  scan.Syntax
	Library cel.Library
	// Escape is how to write a literal ${HOME}.
	Escape string

	// Strict refuses unknown keys, a namespace on a cluster-scoped kind and an iterator missing from the name, all of
	// which the prototype lets pass.
	Strict bool
	// WholeBodies lets one expression yield a template, patch or def.
	WholeBodies bool
	// Printing interpolates any value with Go's %v, instead of concatenating strings.
	Printing bool
	// Refining types a def's computed fields in a second pass, and iterators only then.
	Refining bool
	// ScalarChecks holds only string, int, bool and double results against their fields.
	ScalarChecks bool
	// OpenGates lets readyWhen read any node, so that it and propagateWhen make edges; edges may also be soft.
	OpenGates bool
	// DynConditions lets a condition or forEach be dyn, and StringConditions lets a condition be a string.
	DynConditions, StringConditions bool
	// TypeNames lets a type be a value, as in type(x) == int.
	TypeNames bool
	// UnlimitedForEach says that the controller has no limit on the items of a forEach.
	UnlimitedForEach bool

	// DynamicTemplate and DynamicRef are a computed apiVersion or kind.
	DynamicTemplate, DynamicRef Verdict
	// ComputedCRD is an expression outside the metadata of a CustomResourceDefinition.
	ComputedCRD              Verdict
	ForEachRef, ForEachPatch Verdict
	ReadPatch                Verdict
	// NoPlainNode is a graph in which every node has an expression or forEach.
	NoPlainNode Verdict
	// RangeOverForEach is a macro directly on the id of a forEach template.
	RangeOverForEach Verdict
}

const celKeywords = "true false null in as break const continue else for function if import let loop package return var void while self "

// Dialects returns the table: kro's ResourceGraphDefinition, kro's Graph and the prototype's Graph.
func Dialects() []*Dialect {
	return []*Dialect{{
		Name: "ResourceGraphDefinition", APIVersion: "kro.run/v1alpha1", Kind: "ResourceGraphDefinition",
		NodesKey: "resources", OtherKeys: []string{"schema"}, HasSchema: true,
		Bodies:    []Body{Template, ExternalRef},
		Modifiers: []string{"includeWhen", "readyWhen", "forEach"},
		MaxNodes:  MaxNodes, MaxIterators: 10,
		IDPattern: `^[a-z][a-zA-Z0-9]*$`,
		Reserved: strings.Fields(celKeywords + `apiVersion context dependency dependencies each externalRef
			externalReference externalRefs externalReferences graph instance item items kind kro metadata namespace object
			resource resourcegraphdefinition resourceGraphDefinition resources root runtime schema serviceAccountName spec
			status this variables vars version`),
		NewlyReserved: []string{"graphengine"},
		Library:       cel.Library{Omit: true, Runtime: true},
		Escape:        `${"${HOME}"}`,
		Strict:        true,

		DynamicTemplate: Refused, DynamicRef: Refused, ComputedCRD: Refused, ForEachRef: Refused,
	}, {
		Name: "Graph", APIVersion: "kro.run/v1alpha1", Kind: "Graph",
		NodesKey: "nodes", OtherKeys: []string{"serviceAccountName"},
		Bodies:    []Body{Template, Ref, Def, Patch, Inline},
		Modifiers: []string{"includeWhen", "readyWhen", "forEach"},
		MinNodes:  1, MaxNodes: MaxNodes,
		IDPattern: `^[A-Za-z][A-Za-z0-9]*$`,
		Reserved: strings.Fields(celKeywords + `apiVersion context each graph graphengine item items kind kro metadata
			namespace object spec status this`),
		IteratorsShadow: true,
		Syntax:          scan.Syntax{QuotedDeferral: true},
		Library:         cel.Library{Omit: true, SimpleSchema: true},
		Escape:          `${"${HOME}"}`,
		Strict:          true, DynConditions: true, TypeNames: true,

		DynamicRef: Unsettled, ComputedCRD: Unsettled, ForEachRef: Refused, ForEachPatch: Unsettled, ReadPatch: Refused,
		NoPlainNode: Unsettled,
	}, {
		Name: "ExperimentalGraph", APIVersion: "experimental.kro.run/v1alpha1", Kind: "Graph",
		NodesKey:  "nodes",
		Bodies:    []Body{Template, Ref, Watch, Def, Patch, Metric},
		Modifiers: []string{"includeWhen", "readyWhen", "forEach", "propagateWhen", "finalizes", "lifecycle"},
		MaxNodes:  128, MaxConditions: 32, MaxIterators: 1,
		IDPattern: `^[a-zA-Z_][a-zA-Z0-9_]*$`,
		Reserved:  strings.Fields(celKeywords),
		FoldCase:  true,
		Syntax:    scan.Syntax{SingleQuotes: true, Deferral: true},
		Library:   cel.Library{Prototype: true},
		Escape:    `$${HOME}`,

		WholeBodies: true, Printing: true, Refining: true, ScalarChecks: true, OpenGates: true,
		DynConditions: true, StringConditions: true, TypeNames: true, UnlimitedForEach: true,

		RangeOverForEach: Unsettled,
	}}
}

// Types returns the types of object that are definitions, in the form of manifest.TypeOf.
func Types() []string {
	var types []string
	for _, d := range Dialects() {
		types = append(types, d.Type())
	}
	return types
}

// Type returns the type of the dialect's definitions, in the form of manifest.TypeOf.
func (d *Dialect) Type() string { return manifest.TypeOf(manifest.GroupOf(d.APIVersion), d.Kind) }
