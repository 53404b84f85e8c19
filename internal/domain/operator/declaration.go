// Package operator gives a custom resource the workloads that a Reservation declares for its kind. The resource is an
// instance, and each of its workloads a part.
//
// It knows no kind. The built-in declarations are given to it as files.
package operator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/reservation"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// The fields of an entry of spec.workloads.
const (
	forEachField     = "forEach"
	whenField        = "when"
	nameField        = "name"
	replicasField    = "replicas"
	maxReplicasField = "maxReplicas"
	perNodeField     = "perNode"
	surgeField       = "surge"
	unavailableField = "unavailable"
	templateField    = "template"
	claimsField      = "claims"
	assumedField     = "assumed"
	incompleteField  = "incomplete"
)

func entryFields() []string {
	return []string{
		forEachField, whenField, nameField, replicasField, maxReplicasField, perNodeField, surgeField, unavailableField,
		templateField, claimsField, assumedField, incompleteField,
	}
}

// The variables beside the bindings.
const (
	valuesVariable   = "values"
	metadataVariable = "metadata"
	statusVariable   = "status"
	eachVariable     = "each"
)

const maxEntries = 64

// Declaration is the compiled spec of a Reservation that has workloads. It is safe for concurrent use.
type Declaration struct {
	// Problems make it invalid. Their places start at the spec.
	Problems []reservation.Problem
	// Scale is the field of an instance's spec that an autoscaler sets, or "".
	Scale    string
	bindings []*expression
	entries  []entry
}

// entry has the expressions of the fields that are written.
type entry map[string]*expression

type expression struct {
	reservation.Step
	*cel.Expression
	// constant says that it reads nothing of the instance.
	constant bool
}

// HasWorkloads reports whether the spec of a Reservation is of the form that this package evaluates.
func HasWorkloads(spec manifest.Value) bool { return spec.Get("workloads").IsSet() }

// compilation is the state of compiling one declaration.
type compilation struct {
	*Declaration
	env  *cel.Env
	spec manifest.Value
	vars []cel.Var
}

func compile(env *cel.Env, spec manifest.Value) *Declaration {
	c := &compilation{
		Declaration: &Declaration{Scale: spec.Get("scale").Str()}, env: env, spec: spec,
		vars: []cel.Var{{Name: valuesVariable}, {Name: metadataVariable}, {Name: statusVariable}},
	}
	c.checkForm()
	// Where a binding was refused, every expression that reads it would be a second report of one mistake.
	if !c.compileBindings() {
		return c.Declaration
	}
	switch workloads := spec.Get("workloads"); {
	case workloads.Kind() != manifest.List:
		c.refuse(manifest.Spot{Path: manifest.Path{"workloads"}}, nil, "workloads is %s, not a list", reservation.Describe(workloads))
	case workloads.Len() > maxEntries:
		c.refuse(manifest.Spot{Path: manifest.Path{"workloads"}}, nil, "workloads has %d entries, and the limit is %d", workloads.Len(), maxEntries)
	default:
		for i, written := range workloads.Items() {
			c.entries = append(c.entries, c.compileEntry(written, manifest.Path{"workloads", i}))
		}
	}
	return c.Declaration
}

func (c *compilation) checkForm() {
	at := func(field string) manifest.Spot { return manifest.Spot{Path: manifest.Path{field}} }
	if c.spec.Get("resources").IsSet() {
		c.refuse(at("workloads"), nil, "workloads cannot go with resources")
	}
	if exempt := c.spec.Get("exempt"); exempt.IsSet() && exempt.Text() != "false" {
		c.refuse(at("workloads"), nil, "workloads cannot go with exempt")
	}
	if c.spec.Get("group").Str() == cozystackGroup {
		c.refuse(at("workloads"), nil, "a Cozystack application takes resources, not workloads")
	}
	if typ := writtenType(c.spec); isCounted(typ) {
		c.refuse(at("workloads"), nil, "the pods of %s are counted already, so it takes no workloads", typ)
	}
	if scale := c.spec.Get("scale"); scale.IsSet() && (c.Scale == "" || strings.ContainsAny(c.Scale, ". ")) {
		c.refuse(at("scale"), nil, "scale is %s, not the name of a field of spec, such as replicas", reservation.Describe(scale))
	}
}

func (c *compilation) compileBindings() bool {
	steps, problems := reservation.Bindings(c.spec.Get("let"))
	if c.Problems = append(c.Problems, problems...); len(problems) > 0 {
		return false
	}
	for i, step := range steps {
		if slices.Contains([]string{metadataVariable, statusVariable, eachVariable}, step.Name) || c.env.IsTypeName(step.Name) {
			c.refuse(manifest.Spot{Path: manifest.Path{"let", i, "name"}}, nil, "binding name %q is reserved", step.Name)
			return false
		}
		binding := c.compileExpression(step, c.vars)
		c.bindings = append(c.bindings, binding)
		c.vars = append(c.vars, cel.Var{Name: step.Name, Constant: binding.constant})
	}
	return true
}

func (c *compilation) compileEntry(written manifest.Value, path manifest.Path) entry {
	if written.Kind() != manifest.Map {
		c.refuse(manifest.Spot{Path: path}, nil, "%s is %s, not a mapping", path, reservation.Describe(written))
		return nil
	}
	compiled, known := entry{}, true
	for field, text := range written.Entries() {
		step, vars := reservation.Step{Role: "field", Name: path.With(field).String(), Path: path.With(field)}, c.vars
		if field != forEachField && written.Get(forEachField).IsSet() {
			vars = append(slices.Clip(vars), cel.Var{Name: eachVariable})
		}
		switch {
		case !slices.Contains(entryFields(), field):
			known = false
			c.refuse(manifest.Spot{Path: step.Path, Key: true}, nil, "%s has no field %.80q%s", path, field, suggest.Hint(field, entryFields()))
		case text.Kind() != manifest.String:
			c.refuse(manifest.Spot{Path: step.Path}, &step, "the expression is %s, not a string; put it in quotes", reservation.Describe(text))
		default:
			compiled[field] = c.compileExpression(step, vars)
		}
	}
	has := func(field string) bool { return written.Get(field).Kind() != manifest.Absent }
	if known && !has(templateField) && !has(claimsField) && !has(incompleteField) {
		c.refuse(manifest.Spot{Path: path}, nil, "%s needs template, claims or incomplete", path)
	}
	return compiled
}

// compileExpression records the first mistake, if there is one.
func (c *compilation) compileExpression(step reservation.Step, vars []cel.Var) *expression {
	syntax := c.env.Parse(c.spec.At(step.Path).Str())
	compiled := &expression{Step: step, constant: true}
	faults := slices.Clip(syntax.Faults)
	var used []cel.Var
	for _, use := range syntax.Uses {
		switch i := slices.IndexFunc(vars, func(v cel.Var) bool { return v.Name == use.Name }); {
		case i < 0 && !c.env.IsTypeName(use.Name):
			faults = append(faults, cel.Fault{Span: use.Span, Message: fmt.Sprintf("undeclared reference to %.80q", use.Name)})
		case i >= 0 && !slices.Contains(used, vars[i]):
			used = append(used, vars[i])
			compiled.constant = compiled.constant && vars[i].Constant
		}
	}
	if len(faults) == 0 {
		compiled.Expression = c.env.Check(syntax, used)
		faults = compiled.Faults
	}
	if len(faults) > 0 {
		spot := manifest.Spot{Path: step.Path, Offset: faults[0].Offset, Length: faults[0].Length}
		c.refuse(spot, &step, "%s", strings.Replace(faults[0].Message, cel.Quote(syntax.Source), "the expression", 1))
	}
	return compiled
}

func (c *compilation) refuse(spot manifest.Spot, step *reservation.Step, format string, args ...any) {
	c.Problems = append(c.Problems, reservation.Problem{
		Code: reservation.InvalidDeclaration, Spot: spot, Step: step, Detail: fmt.Sprintf(format, args...),
	})
}
