package reservation

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Dialect says which functions a declaration may call.
type Dialect int

const (
	// Cluster is what Cozystack accepts in spec.consumption.
	Cluster Dialect = iota
	// Extended adds sum, for Reservation documents.
	Extended
)

// Compiler compiles declarations against one catalog. It is safe for concurrent use, and builds a CEL environment only
// when it meets an expression.
type Compiler struct {
	environments [2]func() (*cel.Env, error)
	catalog      Catalog
}

// NewCompiler returns a Compiler whose programs look names up in catalog.
func NewCompiler(catalog Catalog) *Compiler {
	c := &Compiler{catalog: catalog}
	for _, dialect := range []Dialect{Cluster, Extended} {
		c.environments[dialect] = sync.OnceValues(func() (*cel.Env, error) { return newEnvironment(catalog, dialect) })
	}
	return c
}

// Program is a compiled declaration. It is safe for concurrent use.
type Program struct {
	exempt   bool
	bindings []compiled
	keys     []compiled
	catalog  Catalog
}

type compiled struct {
	Step
	cheap cel.Program
	full  func() (cel.Program, error)
}

// Exempt reports whether the declaration says that its kind reserves nothing.
func (p *Program) Exempt() bool { return p.exempt }

// Empty reports whether the declaration says nothing: it neither exempts its kind nor names a key.
func (p *Program) Empty() bool { return !p.exempt && len(p.keys) == 0 }

// Compile reads a mapping with exempt, let and resources. It returns a program, or else every problem that it found.
func (c *Compiler) Compile(value manifest.Value, dialect Dialect) (*Program, []Problem) {
	d := readDeclaration(value)
	program := &Program{exempt: d.exempt, catalog: c.catalog}
	// Where a binding's name was refused, every expression that reads it would be a second report of one mistake.
	if len(d.bindings)+len(d.keys) > 0 && len(d.bindings) == value.Get("let").Len() {
		if err := c.compileSteps(d, dialect, program); err != nil {
			d.refuse(nil, "%v", err)
		}
	}
	if len(d.problems) > 0 {
		return nil, d.problems
	}
	return program, nil
}

func (c *Compiler) compileSteps(d *declaration, dialect Dialect, program *Program) error {
	env, err := c.environments[dialect]()
	if err != nil {
		return err
	}
	for i, binding := range d.bindings {
		program.bindings = append(program.bindings, d.compile(env, binding, d.bindings[i:]))
		if env, err = env.Extend(cel.Variable(binding.Name, cel.DynType)); err != nil {
			return fmt.Errorf("binding %q: %w", binding.Name, err)
		}
	}
	for _, key := range d.keys {
		program.keys = append(program.keys, d.compile(env, key, nil))
	}
	return nil
}

// compile records a problem if the expression is wrong. Pending are the bindings that it may not read yet.
func (d *declaration) compile(env *cel.Env, s source, pending []source) compiled {
	if !s.text.IsSet() {
		return compiled{}
	}
	problem := Problem{Code: InvalidDeclaration, Spot: manifest.Spot{Path: s.Path}, Step: &s.Step}
	ast, issues := env.Compile(s.text.Str())
	if issues.Err() == nil {
		program, err := env.Program(ast, cheapBounds().options(ast)...)
		if err == nil {
			full := func() (cel.Program, error) { return env.Program(ast, fullBounds().options(ast)...) }
			return compiled{Step: s.Step, cheap: program, full: sync.OnceValues(full)}
		}
		problem.Detail = err.Error()
	} else {
		first := issues.Errors()[0]
		problem.Detail, problem.Name = explain(first.Message, pending)
		if offset, ok := common.NewTextSource(s.text.Str()).LocationOffset(first.Location); ok && offset >= 0 {
			problem.Spot.Offset, problem.Spot.Length = int(offset), 1
		}
	}
	d.problems = append(d.problems, problem)
	return compiled{}
}

// explain rewords a compiler message, and returns the name that is undeclared if that is the mistake.
func explain(message string, pending []source) (detail, name string) {
	rest, undeclared := strings.CutPrefix(message, "undeclared reference to '")
	if !undeclared {
		return brief(message), ""
	}
	name, _, _ = strings.Cut(rest, "'")
	switch slices.IndexFunc(pending, func(s source) bool { return s.Name == name }) {
	case -1:
		return "undeclared reference to " + quote(name), brief(name)
	case 0:
		return "it reads itself", name
	default:
		return "it reads " + quote(name) + ", which is bound later", name
	}
}
