package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/scan"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// randomPeriod is the number of characters after which random.seededString repeats itself.
const randomPeriod = 8

// checkText types the expressions of a string, and records what they read.
func (u *unit) checkText(t *Text, at site) {
	t.broken, t.unresolved, t.reads = t.unreadable, t.unreadable, nil
	for i := range t.Parts {
		part := &t.Parts[i]
		if part.Kind != scan.Expression {
			continue
		}
		if part.Syntax == nil || !u.affords(part.Spot) {
			t.broken, t.unresolved = true, true
			continue
		}
		found := u.checkPart(t, part, at)
		if slices.ContainsFunc(found.List, func(p graph.Problem) bool { return p.Code.Invalidates() }) {
			if t.broken = true; u.tripsOverName(part.Content) {
				continue
			}
		}
		for _, problem := range found.List {
			problem.Subject = strings.TrimSpace(fmt.Sprint(i, " ", problem.Subject))
			u.Append(problem)
		}
	}
	u.checkOneScope(t)
}

// tripsOverName reports whether a source mentions an id or iterator that was itself reported.
func (u *unit) tripsOverName(source string) bool {
	return !u.Full() && slices.ContainsFunc(u.badNames, func(name string) bool {
		return name != "" && strings.Contains(source, name) && regexp.MustCompile(`(^|[^\w.])`+regexp.QuoteMeta(strings.ToValidUTF8(name, ""))+`($|\W)`).MatchString(source)
	})
}

func (u *unit) checkPart(t *Text, part *Part, at site) *graph.Problems {
	found := &graph.Problems{}
	vars := u.bind(t, part, at, found)
	e := u.check(part.Syntax, vars)
	part.Expression = e
	t.unresolved = t.unresolved || !e.Parsed()
	for _, fault := range e.Faults {
		u.fault(part, fault, found)
	}
	for _, call := range e.Calls {
		u.checkCall(call, part.within(call.Span), at, found)
	}
	for _, gate := range e.Gates {
		u.checkGate(gate, part.within(gate.Span), vars, at, found)
	}
	if !found.Invalid && !t.Standalone() && !t.unreadable && !u.Dialect.Printing && (e.Optional || !e.Result.Type.IsDyn() && !e.Result.Type.Is(schema.String)) {
		problem := found.Add(graph.TypeMismatch, part.Spot, "%s is %s, and only strings can be joined with other text", cel.Quote(part.Content), typeNameOf(e))
		problem.Help = "Convert it with string(...)."
		if e.Optional {
			problem.Help = `Give it a default with .orValue(...), as a string.`
		} else if len(t.Parts) == 2 && strings.TrimSpace(t.Parts[1].Content) == "" {
			problem.Help = "Remove the space or newline after the expression (write >- or |- for a block scalar), so that it keeps its type."
		}
	}
	return found
}

func (u *unit) fault(part *Part, fault cel.Fault, found *graph.Problems) {
	code := map[cel.Category]graph.Code{
		cel.Invalid: graph.InvalidExpression, cel.UnknownField: graph.UnknownField, cel.Mismatch: graph.TypeMismatch,
	}[fault.Category]
	spot := part.within(fault.Span)
	// Macros such as optMap copy their target, and its mistakes with it.
	if slices.ContainsFunc(found.List, func(p graph.Problem) bool { return p.Message == fault.Message }) {
		return
	}
	problem := found.Add(code, spot, "%s", fault.Message)
	problem.Subject = strconv.Itoa(len(found.List))
	if !part.Syntax.Parsed() && looksLikeShell(part.Content) {
		problem.Help = u.shellHelp()
	}
	if below, ok := strings.CutPrefix(fault.Parent+".", "schema.spec."); ok && fault.Nearest != "" && u.Instances != nil {
		path := manifest.Path{"spec", "schema", "spec"}
		for key := range strings.SplitSeq(below+fault.Nearest, ".") {
			path = append(path, key)
		}
		if u.Object.Value.At(path).IsSet() {
			problem.Related = []graph.Related{{Place: graph.Place{Spot: graph.KeyAt(path)}, Message: "similar field declared here"}}
		}
	}
}

// looksLikeShell recognises NAME, NAME:-default and the like.
func looksLikeShell(source string) bool {
	rest := strings.TrimLeft(source, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
	return len(rest) < len(source) && (rest == "" || strings.ContainsAny(rest[:1], ":#%/-=[")) || strings.HasPrefix(source, "#")
}

func (u *unit) shellHelp() string {
	return "If it is meant for a shell, escape it: write a literal ${HOME} as " + u.Dialect.Escape + "."
}

func (u *unit) checkCall(call cel.Call, spot manifest.Spot, at site, found *graph.Problems) {
	var problem *graph.Problem
	switch {
	case call.Function == cel.Omit && u.Dialect.Library.Omit && (at.role != inBody || at.isIdentity):
		problem = found.Add(graph.InvalidExpression, spot, "omit() can only remove a field of a body, and never a name or namespace that the object needs")
	case call.Function == cel.Omit && u.Dialect.Library.Omit:
		problem = found.Add(graph.FeatureGate, spot, "omit() needs the controller's CELOmitFunction feature gate, which is off by default")
	case (call.Function == cel.NewCondition || call.Function == cel.GetCondition) && at.role != inStatusConditions:
		problem = found.Add(graph.InvalidExpression, spot, "%s() can only be used in status.conditions", call.Function)
	case call.Function == cel.SchemaToOpenAPI && u.Dialect.Library.SimpleSchema:
		problem = found.Add(graph.VersionDependent, spot, "%s() is not in kro 0.9, and the commits around 0.10 differ on its arguments", call.Function)
	case call.Function == cel.SeededString && call.Literal > randomPeriod:
		problem = found.Add(graph.WeakRandom, spot, "random.seededString repeats after %d characters, so these %d are no stronger than %[1]d", randomPeriod, call.Literal)
	default:
		return
	}
	problem.Subject = strconv.Itoa(len(found.List))
}

const wakesAt = "wakes at "

// WithInstant adds to the message of a time gate the instant that an expansion has worked out.
func WithInstant(message, instant string) string {
	return strings.Replace(message, wakesAt, wakesAt+instant+", which is ", 1)
}

func (u *unit) checkGate(gate cel.Gate, spot manifest.Spot, vars []cel.Var, at site, found *graph.Problems) {
	if gate.Since == "" {
		found.Add(graph.UnsolvableTime, spot, "the controller sets no timer for this comparison with time.now(), so it flips only when something else changes").
			Subject = strconv.Itoa(len(found.List))
		return
	}
	found.Add(graph.TimeGate, spot, "node %q has a time gate: the controller %s%.160s + %.160s", at.node.ID, wakesAt, gate.Since, gate.Wait)
	instant := u.check(u.parse("timestamp(("+gate.Since+") + ("+gate.Wait+"))"), vars)
	if len(instant.Faults) == 0 {
		at.node.Timers = append(at.node.Timers, Timer{Spot: spot, Instant: instant})
	}
}

// checkOneScope refuses a string that reads both a node of an inline graph and one outside it.
func (u *unit) checkOneScope(t *Text) {
	var first *Node
	for _, v := range t.reads {
		switch {
		case v.node == nil:
		case first == nil:
			first = v.node
		case first.Scope != v.node.Scope:
			t.broken = true
			u.Add(graph.InvalidExpression, t.Spot(), "one value may not read nodes of two scopes, as this does with %q and %q", first.ID, v.node.ID).
				Help = "Copy the outer value into a def inside the graph node, and read that."
			return
		}
	}
}
