// Package compile types kro definitions as their controllers would, and reports every independent mistake. After a
// mistake, the expression, field or node concerned is dyn, so that nothing else is blamed for it.
package compile

import (
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// MaxDepth is how deeply instances and Graphs may create one another.
const MaxDepth = 16

// Definition is a compiled ResourceGraphDefinition or Graph.
type Definition struct {
	Object  *manifest.Object
	Dialect *graph.Dialect
	graph.Problems
	*Scope
	// Instances is nil for a Graph.
	Instances *InstanceKind
	started   bool
	// loop is the same for definitions that use one another's kinds, and 0 for a Graph that a template makes.
	loop int
}

// Compiler knows the kinds of one target. Once New has returned, it is safe for concurrent use.
type Compiler struct {
	// Definitions are those among the inputs, in input order.
	Definitions []*Definition

	inventory *inventory.Inventory
	dialects  []*graph.Dialect
	crds      map[string]manifest.Value
	declared  map[typeName]*Definition
	claimed   map[claimedName]*Definition
	envs      once.Map[cel.Library, *cel.Env]
	crdTypes  once.Map[typeName, Kind]
	// inferred makes equal defs share one type, so that the children of one parent share their checks.
	inferred once.Map[string, *schema.Type]
	// rules are keyed by the schema that they belong to.
	rules           once.Map[string, compiledRules]
	kubernetesMinor func() int
}

type typeName struct{ apiVersion, kind string }

// New compiles every definition of the inventory.
func New(inv *inventory.Inventory) *Compiler {
	c := &Compiler{inventory: inv, dialects: graph.Dialects(), crds: map[string]manifest.Value{}, declared: map[typeName]*Definition{}}
	c.claimed = map[claimedName]*Definition{}
	c.kubernetesMinor = sync.OnceValue(c.readKubernetesMinor)
	for _, crd := range inv.OfType(manifest.CRDType) {
		spec := crd.Value.Get("spec")
		c.crds[manifest.TypeOf(spec.Get("group").Str(), spec.Get("names", "kind").Str())] = spec
	}
	owners := map[string]*Definition{}
	for _, o := range inv.Objects() {
		if dialect := c.DialectOf(o.APIVersion, o.Kind); dialect != nil {
			d := &Definition{Object: o, Dialect: dialect}
			c.Definitions = append(c.Definitions, d)
			if dialect.HasSchema {
				c.declare(d, owners)
			}
		}
	}
	c.findLoops()
	for _, d := range c.Definitions {
		c.compile(d, 0, &Budget{})
	}
	return c
}

// DialectOf returns the dialect of a definition's kind, or nil.
func (c *Compiler) DialectOf(apiVersion, kind string) *graph.Dialect {
	for _, d := range c.dialects {
		if d.Kind == kind && d.APIVersion == apiVersion {
			return d
		}
	}
	return nil
}

// DefinitionOf returns the ResourceGraphDefinition of which such objects are instances, or nil.
func (c *Compiler) DefinitionOf(apiVersion, kind string) *Definition {
	return c.declared[typeName{apiVersion, kind}]
}

// Rendered compiles a Graph that an expansion made.
func (c *Compiler) Rendered(o *manifest.Object, budget *Budget) *Definition {
	d := &Definition{Object: o, Dialect: c.DialectOf(o.APIVersion, o.Kind)}
	c.compile(d, 0, budget)
	return d
}

// Validation returns the environment of validation rules.
func (c *Compiler) Validation() *cel.Env { return c.env(cel.Library{Validation: true}) }

func (c *Compiler) env(library cel.Library) *cel.Env {
	return c.envs.Get(library, func() *cel.Env { return cel.NewEnv(library) })
}

// unit is the compilation of one definition.
type unit struct {
	*Compiler
	*Definition
	badNames []string
	// depth counts the Graphs around a stamped child.
	depth int
	// unknownKinds are those already reported.
	unknownKinds map[string]bool
	budget       *Budget
	// overrun is the first expression for which the budget had nothing left.
	overrun *manifest.Spot
}

func (c *Compiler) compile(d *Definition, depth int, budget *Budget) {
	if d.started {
		return
	}
	d.started = true
	outline := d.Dialect.Read(d.Object.Value, &d.Problems)
	u := &unit{Compiler: c, Definition: d, badNames: outline.BadNames, depth: depth, budget: budget, unknownKinds: map[string]bool{}}
	if d.Instances != nil {
		u.instanceSchema()
	}
	d.Scope = u.declareScope(outline.Nodes, nil)
	u.checkNodes()
	if d.Instances != nil {
		u.status()
	}
	u.reportOverrun()
	u.finish(d.Scope)
	if len(d.Nodes) > 0 && !slices.ContainsFunc(d.Nodes, (*Node).isPlain) {
		d.Judge(d.Dialect.NoPlainNode, graph.KeyAt(nil, "spec", d.Dialect.NodesKey), "a Graph in which every node has an expression or forEach")
	}
}

// checkNodes types every expression. The prototype does that twice if the first pass tells it more about a def.
func (u *unit) checkNodes() {
	before := graph.Problems{List: slices.Clip(u.List), Invalid: u.Invalid}
	u.checkScope(u.Scope, !u.Dialect.Refining)
	if u.Dialect.Refining && u.refine() {
		u.Problems = before
		u.checkScope(u.Scope, true)
	}
}

// finish does what needs every edge: cycles and order, and then the children that the nodes stamp.
func (u *unit) finish(s *Scope) {
	u.findCycles(s)
	s.Order, s.Steady = order(s.Nodes, false), order(s.Nodes, true)
	for _, n := range s.Nodes {
		if n.Inner != nil {
			u.finish(n.Inner)
		}
		u.stampedChild(n)
	}
}
