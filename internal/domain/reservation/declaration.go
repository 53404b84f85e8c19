package reservation

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Cozystack's limits on a declaration.
const (
	maxSteps      = 64
	maxNameLength = 63
)

const valuesName = "values"

func isIdentifier(name string) bool {
	const letters, digits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_", "0123456789"
	return strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+digits) == ""
}

func isReserved(name string) bool {
	return slices.Contains([]string{
		"as", "break", "const", "continue", "else", "false", "for", "function", "if", "import", "in", "let", "loop",
		"namespace", "null", "package", "return", "true", "var", "void", "while",
	}, name)
}

// source is an expression that is not compiled yet. Its text is unset if the declaration's is not a string.
type source struct {
	Step
	text manifest.Value
}

// declaration is the three fields that spec.consumption and a Reservation's spec share.
type declaration struct {
	exempt   bool
	bindings []source
	keys     []source
	problems []Problem
}

// readDeclaration checks everything about a declaration that needs no CEL.
func readDeclaration(value manifest.Value) *declaration {
	d := &declaration{exempt: value.Get("exempt").IsTrue()}
	d.expect(value, nil, manifest.Map)
	d.expect(value.Get("exempt"), manifest.Path{"exempt"}, manifest.Bool)
	d.readBindings(value.Get("let"))
	resources := value.Get("resources")
	if d.expect(resources, manifest.Path{"resources"}, manifest.Map) && d.fits(resources, "resources", "keys") {
		for key, expression := range resources.Entries() {
			d.readKey(key, expression)
		}
	}
	slices.SortFunc(d.keys, func(a, b source) int { return strings.Compare(a.Name, b.Name) })
	if d.exempt && len(d.bindings)+len(d.keys) > 0 {
		d.refuse(manifest.Path{"exempt"}, "exempt cannot go with let or resources")
	}
	if value.Get("scale").IsSet() {
		d.refuse(manifest.Path{"scale"}, "scale goes only with workloads")
	}
	return d
}

// Bindings checks a declaration's let as far as that needs no CEL, and returns the step of each expression.
func Bindings(let manifest.Value) ([]Step, []Problem) {
	var d declaration
	d.readBindings(let)
	steps := make([]Step, len(d.bindings))
	for i, binding := range d.bindings {
		steps[i] = binding.Step
	}
	return steps, d.problems
}

func (d *declaration) readBindings(let manifest.Value) {
	if d.expect(let, manifest.Path{"let"}, manifest.List) && d.fits(let, "let", "bindings") {
		for i, binding := range let.Items() {
			d.readBinding(binding, manifest.Path{"let", i})
		}
	}
}

func (d *declaration) readBinding(binding manifest.Value, path manifest.Path) {
	if binding.Kind() != manifest.Map {
		d.refuse(path, "%s is %s, not a mapping with a name and an expression", path, Describe(binding))
		return
	}
	name, at := binding.Get("name").Str(), path.With("name")
	switch {
	case binding.Get("name").Kind() != manifest.String:
		d.refuse(at, "%s is %s, not a string", at, Describe(binding.Get("name")))
	case len(name) > maxNameLength:
		d.refuse(at, "binding name %s is longer than %d characters", quote(name), maxNameLength)
	case !isIdentifier(name):
		d.refuse(at, "binding name %s is not an identifier: letters, digits and _, with no digit first", quote(name))
	case name == valuesName || isReserved(name):
		d.refuse(at, "binding name %q is reserved", name)
	case slices.ContainsFunc(d.bindings, func(s source) bool { return s.Name == name }):
		d.refuse(at, "binding %q is declared twice", name)
	default:
		step := Step{Role: "binding", Name: name, Path: path.With("expression")}
		d.bindings = append(d.bindings, d.expression(step, binding.Get("expression")))
	}
}

func (d *declaration) readKey(key string, expression manifest.Value) {
	step := Step{Role: "key", Name: key, Path: manifest.Path{"resources", key}}
	if key == "" {
		d.refuse(step.Path, "resources has an empty key")
		return
	}
	d.keys = append(d.keys, d.expression(step, expression))
}

func (d *declaration) expression(step Step, text manifest.Value) source {
	if text.Kind() == manifest.String {
		return source{Step: step, text: text}
	}
	problem := problemAt(InvalidDeclaration, step.Path, "the expression is %s, not a string", Describe(text))
	problem.Step = &step
	d.problems = append(d.problems, problem)
	return source{Step: step}
}

// expect refuses a value that is set and of another kind.
func (d *declaration) expect(value manifest.Value, path manifest.Path, kind manifest.Kind) bool {
	if !value.IsSet() || value.Kind() == kind {
		return true
	}
	d.refuse(path, "%v", misshapen(path, value, kind.String()))
	return false
}

func (d *declaration) fits(value manifest.Value, name, things string) bool {
	if value.Len() <= maxSteps {
		return true
	}
	d.refuse(manifest.Path{name}, "%s has %d %s, and the limit is %d", name, value.Len(), things, maxSteps)
	return false
}

func (d *declaration) refuse(path manifest.Path, format string, args ...any) {
	d.problems = append(d.problems, problemAt(InvalidDeclaration, path, format, args...))
}
