package policy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// TestSize gives a test the limits of ten evaluations, since it may compile and run the whole pipeline.
const TestSize = 9 * ObjectsPerLimit

// Test is a rule whose name starts with test_, or with todo_test_ if it is to be skipped.
type Test struct {
	// Name is the package and the rule.
	Name string
	File string
	rule *ast.Rule
	ref  ast.Ref
	// cases is, for a test with variables in its head, the set of the values that they take.
	cases ast.Ref
}

// Status is how a test ended.
type Status string

// The ways for a test to end.
const (
	Passed  Status = "pass"
	Failed  Status = "fail"
	Skipped Status = "skip"
)

// Verdict is the result of a Test.
type Verdict struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Status Status `json:"status"`
	// Reasons say why it failed, and Output is what it printed, with the errors of builtins that did not fail it.
	Reasons []string `json:"reasons,omitempty"`
	Output  []string `json:"output,omitempty"`
}

// findTests gives tests of one name a name each, because Rego would pass them all if one passed.
func (s *Set) findTests() error {
	if !s.host.Tests {
		return nil
	}
	seen := map[string]int{}
	for _, f := range s.Files {
		for _, rule := range f.Module.Rules {
			head := rule.Head.Ref()
			if rule.Default || len(rule.Head.Args) > 0 || !slices.ContainsFunc(head.GroundPrefix(), isTestName) {
				continue
			}
			name := dotted(f.Module.Package.Path.Extend(head))
			if seen[name]++; seen[name] > 1 {
				suffix := fmt.Sprintf("#%02d", seen[name]-1)
				head = slices.Concat(ast.Ref{ast.VarTerm(nameOf(rule) + suffix).SetLocation(rule.Location)}, head[1:])
				for each := rule; each != nil; each = each.Else {
					if each.Head.SetRef(head); each.Head.Name != "" {
						each.Head.Name = head[0].Value.(ast.Var)
					}
				}
				name += suffix
			}
			test := &Test{Name: name, File: f.Name, rule: rule, ref: f.Module.Package.Path.Extend(head.GroundPrefix())}
			if keys := head[len(head.GroundPrefix()):]; len(keys) > 0 {
				cases := casesOf(rule, fmt.Sprintf("cases#%d", len(s.Tests)), keys)
				f.Module.Rules, test.cases = append(f.Module.Rules, cases), f.Module.Package.Path.Extend(cases.Head.Ref())
			}
			s.Tests = append(s.Tests, test)
		}
	}
	return nil
}

func isTestName(step *ast.Term) bool {
	return strings.HasPrefix(strings.TrimPrefix(strings.Trim(step.String(), `"`), "todo_"), "test_")
}

// casesOf returns a rule that lists a test's cases. It has as much of the test's body as binds the keys, since a case
// that fails is merely missing from the test's own value.
func casesOf(test *ast.Rule, name string, keys []*ast.Term) *ast.Rule {
	key := ast.ArrayTerm(keys...).Copy().SetLocation(test.Location)
	unbound := key.Vars()
	var body ast.Body
	for _, expr := range test.Body {
		body.Append(expr.Copy())
		if decl, ok := expr.Terms.(*ast.SomeDecl); ok {
			if _, binds := decl.Symbols[0].Value.(ast.Call); !binds {
				continue
			}
		}
		ast.WalkVars(expr, func(v ast.Var) bool { delete(unbound, v); return false })
		if len(unbound) == 0 {
			break
		}
	}
	head := ast.NewHead(ast.Var(name), key)
	head.Location = test.Location
	return &ast.Rule{Head: head, Body: body, Module: test.Module, Location: test.Location}
}

// Run runs a test. An error of one of our builtins fails it, and if strict so does one of OPA's. Tracer may be nil.
func (p *Program) Run(ctx context.Context, test *Test, strict bool, tracer topdown.QueryTracer) Verdict {
	at := test.rule.Location
	v := Verdict{Name: test.Name, File: at.File, Line: at.Row, Status: Skipped}
	if strings.Contains(test.Name, ".todo_test_") {
		return v
	}
	printed := make(chan string, maxPrinted)
	out := p.evaluateRef(ctx, test.ref, Job{Tracer: tracer, Print: func(line string) {
		select {
		case printed <- line:
		default:
		}
	}})
	for range len(printed) {
		v.Output = append(v.Output, <-printed)
	}
	for _, e := range out.BuiltinErrors {
		line := errorAt(e.Location, "%s", e.Message).Error()
		if name, _, _ := strings.Cut(e.Message, ":"); strict || p.set.host.Builtins[name] != nil {
			v.Reasons = append(v.Reasons, line)
		} else {
			v.Output = append(v.Output, line)
		}
	}
	switch {
	case out.Err != nil:
		v.Reasons = append(v.Reasons, out.Err.Error())
	case len(v.Reasons) > 0:
	case test.cases != nil:
		v.Reasons = p.failedCases(ctx, test, out.Values)
	case len(out.Values) == 0:
		v.Reasons = []string{p.lastStep(ctx, test)}
	case !out.Values[0].Equal(ast.BooleanTerm(true)):
		v.Reasons = []string{fmt.Sprintf("its value is %.200s, and not true", out.Values[0])}
	}
	if v.Status, v.Reasons = Passed, slices.Compact(v.Reasons); len(v.Reasons) > 0 {
		v.Status = Failed
	}
	return v
}

// maxPrinted is how many printed lines are kept of one test.
const maxPrinted = 1000

func (p *Program) evaluateRef(ctx context.Context, ref ast.Ref, job Job) (out Outcome) {
	if job.Query, out.Err = p.Query(valueOf(ref)); out.Err != nil {
		return out
	}
	if job.Input = (&Input{Size: TestSize}); job.Print == nil {
		job.Print = func(string) {}
	}
	return p.Evaluate(ctx, []Job{job})[0]
}

func (p *Program) failedCases(ctx context.Context, test *Test, values []*ast.Term) []string {
	out := p.evaluateRef(ctx, test.cases, Job{})
	if out.Err != nil {
		return []string{out.Err.Error()}
	}
	var cases []*ast.Term
	if len(out.Values) > 0 && len(values) > 0 {
		cases, _ = members(out.Values[0])
	}
	if len(cases) == 0 {
		return []string{"it has no cases"}
	}
	var reasons []string
	for _, keys := range cases {
		path, _ := members(keys)
		if value, err := values[0].Value.Find(path); err != nil || value != ast.Boolean(true) {
			reasons = append(reasons, fmt.Sprintf("the case %.200s failed", keys))
		}
	}
	return reasons
}

// lastStep runs a failed test again, to find the furthest expression of its body that was reached.
func (p *Program) lastStep(ctx context.Context, test *Test) string {
	steps := &furthest{body: test.rule.Body}
	if out := p.evaluateRef(ctx, test.ref, Job{Tracer: steps}); out.Stopped {
		return "it is undefined"
	}
	// The rule index can refuse a test before its first step.
	at := test.rule.Body[steps.index].Location
	text, _, _ := strings.Cut(string(at.Text), "\n")
	return errorAt(at, "not true: %s", text).Error()
}

// furthest is a tracer. The compiler rewrites expressions, so it goes by their places.
type furthest struct {
	body  ast.Body
	index int
}

func (*furthest) Enabled() bool               { return true }
func (*furthest) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (f *furthest) TraceEvent(event topdown.Event) {
	if event.Op != topdown.EvalOp || event.Location == nil {
		return
	}
	for i := f.index + 1; i < len(f.body); i++ {
		at, here := f.body[i].Location, event.Location
		if at.File == here.File && at.Offset <= here.Offset && here.Offset < at.Offset+len(at.Text) {
			f.index = i
		}
	}
}
