package compile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/constraint"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// The API server's budgets for the estimated cost of one rule, and of all the rules of a CRD.
// https://github.com/kubernetes/apiextensions-apiserver/blob/v0.37.2/pkg/apis/apiextensions/validation/validation.go
const (
	ruleBudget = 10_000_000
	crdBudget  = 100_000_000
)

const costHelp = "The server assumes the largest value that a request can hold. Add maxItems to the lists that the rule reads or lies within, and " +
	"maxLength to the strings; the items of a list take markers as a custom type."

// ruleChecker holds the validation rules of an instance's spec against what the API server asks of a new CRD.
type ruleChecker struct {
	*unit
	// compiled and reported are shared by the uses of a custom type.
	compiled map[*schema.Type][]cel.ServerRule
	reported map[string]bool
	// total is the cost of the rules that are within their own budget.
	total float64
}

// A position is where a field lies in the spec.
type position struct {
	// repeats is how many values the field can have in one instance, unless that is unbounded.
	repeats   float64
	unbounded bool
	// uncorrelated says that it is within a list whose items have no identity, so that it has no earlier value.
	uncorrelated bool
}

func (u *unit) checkRules(spec *schema.Type, path manifest.Path) {
	c := &ruleChecker{unit: u, compiled: map[*schema.Type][]cel.ServerRule{}, reported: map[string]bool{}}
	c.walk(spec, position{repeats: 1})
	if c.total > crdBudget {
		u.Add(graph.InvalidSchema, graph.KeyAt(path), "the API server refuses the CRD: the estimated cost of all its validation rules is %s",
			overBudget(c.total, crdBudget)).Help = costHelp
	}
}

// walk checks the rules of a type and of its parts. It is false if a part is broken, since a rule would be blamed for that.
func (c *ruleChecker) walk(t *schema.Type, at position) bool {
	if t == nil {
		return false
	}
	whole := true
	for _, name := range t.FieldNames() {
		whole = c.walk(t.Fields[name], at) && whole
	}
	if t.Is(schema.List, schema.Map) {
		whole = c.walk(t.Elem, at.within(t))
	}
	if whole && len(t.Rules.Validations) > 0 {
		for i, compiled := range c.compileRules(t) {
			c.judge(t.Rules.Validations[i], compiled, t, at)
		}
	}
	return whole
}

// within returns the position of a list's items or a map's values.
func (at position) within(t *schema.Type) position {
	if t.Is(schema.List) && t.Rules.ListType != "map" {
		at.uncorrelated = true
	}
	if t.Rules.MaxItems == nil {
		at.unbounded = true
	} else {
		at.repeats *= float64(max(*t.Rules.MaxItems, 0))
	}
	return at
}

func (c *ruleChecker) compileRules(t *schema.Type) []cel.ServerRule {
	rules, done := c.compiled[t]
	leaf := graph.At(t.Rules.Validations[0].Path)
	if done || !c.affords(leaf) {
		return rules
	}
	openAPI, err := json.Marshal(t.OpenAPI())
	if err == nil {
		c.chargeRules(t, len(openAPI))
		rules, err = c.serverRules(openAPI)
	}
	if err != nil {
		c.Add(graph.InvalidSchema, leaf, "the validation rules of %s cannot be checked: %.200s", leaf.Path, err.Error())
	}
	c.compiled[t] = rules
	return rules
}

// chargeRules counts the rules of a type, and the schema that is declared for them, against the work of compiling.
func (c *ruleChecker) chargeRules(t *schema.Type, schemaBytes int) {
	const bytesPerUnit = 100
	c.budget.Spent += schemaBytes / bytesPerUnit
	for _, validation := range t.Rules.Validations {
		c.budget.Spent += 2*perExpression + len(validation.Rule)
	}
}

type compiledRules struct {
	rules []cel.ServerRule
	err   error
}

// serverRules compiles each different schema once: most rules are those of immutable=true on a plain string.
func (c *Compiler) serverRules(openAPI []byte) ([]cel.ServerRule, error) {
	compiled := c.rules.Get(string(openAPI), func() compiledRules {
		rules, err := cel.CompileAsServer(openAPI, c.kubernetesMinor())
		return compiledRules{rules, err}
	})
	return compiled.rules, compiled.err
}

func (c *Compiler) readKubernetesMinor() int {
	var objects []*manifest.Object
	for _, typ := range constraint.SnapshotTypes() {
		objects = slices.Concat(objects, c.inventory.OfType(typ))
	}
	return constraint.ServerMinor(constraint.Snapshots(objects))
}

func (c *ruleChecker) judge(validation schema.Validation, compiled cel.ServerRule, t *schema.Type, at position) {
	if at.unbounded {
		at.repeats = float64(compiled.Fits)
	}
	switch cost := float64(compiled.Cost) * at.repeats; {
	case compiled.Err != nil:
		// Our own checker words a mistake better, where it sees one.
		why := cmp.Or(c.Validation().CheckRule(validation.Rule, t), compiled.Err)
		c.report(validation, fmt.Sprintf("does not compile: %.300s", why.Error()), "")
	case compiled.UsesOldSelf && at.uncorrelated:
		c.report(validation, "reads oldSelf within a list whose items cannot be told apart",
			"immutable=true is such a rule. Give the list listType=map and a listMapKey, or make the whole list immutable.")
	case cost > ruleBudget:
		c.report(validation, "has an estimated cost of "+overBudget(cost, ruleBudget), costHelp)
	default:
		c.total += cost
	}
}

func (c *ruleChecker) report(validation schema.Validation, fault, help string) {
	key := validation.Path.String() + " " + validation.Rule
	if c.reported[key] {
		return
	}
	c.reported[key] = true
	problem := c.Add(graph.InvalidSchema, graph.At(validation.Path), "%s makes a CRD that the API server refuses: the validation rule %.200q %s",
		validation.Path, validation.Rule, fault)
	problem.Subject = validation.Rule
	problem.Help = help
}

func overBudget(cost, budget float64) string {
	const largestUsefulFactor = 100
	if cost/budget > largestUsefulFactor {
		return fmt.Sprintf("more than %d times the budget", largestUsefulFactor)
	}
	return fmt.Sprintf("%.2f times the budget", cost/budget)
}
