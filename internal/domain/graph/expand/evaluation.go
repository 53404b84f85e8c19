package expand

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	"github.com/manifest-audit/audit/internal/manifest"
)

// evaluation is the work on one node.
type evaluation struct {
	*frame
	node      *compile.Node
	outcome   outcome
	iterators []iterator
	// waiting is the first expression that is pending.
	waiting *waiting
	// quiet keeps failures and pending values from being reported.
	quiet, failed bool
	// live says that an expression read something that a cluster could change.
	live bool
	// partialItems says that forEach is over a selection of which the cluster may hold more.
	partialItems bool
}

type iterator struct {
	name  string
	value cel.Value
	live  bool
}

type waiting struct {
	spot   manifest.Spot
	source string
	// tooMany says that nothing is missing, but forEach has more items than are expanded.
	tooMany bool
}

// Variable implements cel.Variables.
func (e *evaluation) Variable(name string) (cel.Value, bool) {
	for _, i := range e.iterators {
		if i.name == name {
			return i.value, true
		}
	}
	if name == compile.Schema && e.definition.Instances != nil {
		return e.schema, true
	}
	if slices.ContainsFunc(e.node.ForEach, func(i graph.Iterator) bool { return i.Name == name }) && e.node.Scope.Lookup(name) == nil {
		return cel.Pending(name), true
	}
	n := e.node.Scope.Lookup(name)
	if n == nil {
		return cel.Value{}, false
	}
	return e.valueOf(n), true
}

func (e *evaluation) valueOf(n *compile.Node) cel.Value {
	out := e.outcomes[n]
	if out == nil { // A soft dependency that itself waits for this node.
		return cel.Undecided(n.ID)
	}
	value := out.value
	if out.partial {
		value.Marks |= cel.Partial
	}
	return value
}

// Dependencies implements cel.Variables.
func (e *evaluation) Dependencies() []cel.Value {
	values := make([]cel.Value, len(e.node.Edges))
	for i, edge := range e.node.Edges {
		values[i] = e.valueOf(edge.To)
	}
	return values
}

// isLive reports whether a later event in a cluster could change a variable.
func (e *evaluation) isLive(use cel.Use) bool {
	for _, i := range e.iterators {
		if i.name == use.Name {
			return i.live
		}
	}
	n := e.node.Scope.Lookup(use.Name)
	return n != nil && (e.outcomes[n] == nil || !e.outcomes[n].settled)
}

// whole evaluates a condition or a forEach, and leaves its marks in e.Marks.
func (e *evaluation) whole(text *compile.Text) (cel.Value, bool) {
	e.Marks = 0
	if source, pending := text.Value.FirstPending(); pending && !text.Standalone() {
		e.wait(text.Spot(), source)
		return cel.Pending(source), true
	}
	return e.evaluate(&text.Parts[0])
}

// evaluate evaluates one expression. It is false if that failed.
func (e *evaluation) evaluate(part *compile.Part) (cel.Value, bool) {
	if part.Expression == nil { // The parent left some of its source pending.
		source, _ := manifest.PendingSource(part.Content)
		e.wait(part.Spot, source)
		return cel.Pending(source), true
	}
	if e.overspent(e.place(part.Spot)) {
		e.failed = true
		return cel.Absent(), false
	}
	uses := part.Expression.Uses
	live := slices.ContainsFunc(uses, e.isLive)
	e.live = e.live || live
	value, err := e.Eval(part.Expression, e)
	var missing *cel.MissingError
	switch {
	case errors.As(err, &missing) && live:
		value = cel.Pending(e.pathTo(missing.Key, e.liveFirst(uses)))
	case missing != nil:
		e.waitForEver(part, missing)
		return cel.Absent(), false
	case err != nil:
		e.fail(part, err)
		return cel.Absent(), false
	}
	if source, pending := value.Pending(); pending {
		// Say what was wanted of a value that is pending as a whole.
		if i := slices.IndexFunc(uses, func(u cel.Use) bool { return u.Name == source || strings.HasPrefix(pathOf(u), source+".") }); i >= 0 {
			source = pathOf(uses[i])
			value = cel.Pending(source)
		}
		e.wait(part.Spot, source)
	}
	return value, true
}

func (e *evaluation) liveFirst(uses []cel.Use) []cel.Use {
	live := slices.DeleteFunc(slices.Clone(uses), func(u cel.Use) bool { return !e.isLive(u) })
	return append(live, slices.DeleteFunc(slices.Clone(uses), e.isLive)...)
}

func pathOf(use cel.Use) string {
	if !use.ReadsField() {
		return use.Name
	}
	return use.Name + "." + use.Field()
}

// pathTo names the value that a missing key belongs to, as nearly as the expression's field paths tell.
func (e *evaluation) pathTo(key string, uses []cel.Use) string {
	for _, use := range uses {
		if i := slices.Index(use.Path, key); i >= 0 {
			return use.Name + "." + strings.Join(use.Path[:i+1], ".")
		}
	}
	if len(uses) == 0 {
		return ""
	}
	return pathOf(uses[0])
}

func (e *evaluation) wait(spot manifest.Spot, source string) {
	if e.waiting != nil || e.quiet {
		return
	}
	if out := e.outcomeBehind(source); out == nil || out.fate != failed {
		e.waiting = &waiting{spot: spot, source: source}
	}
}

// outcomeBehind finds the node that a pending value comes from, perhaps in an inline graph.
func (e *evaluation) outcomeBehind(source string) *outcome {
	id, _, _ := strings.Cut(source, ".")
	if n := e.node.Scope.Lookup(id); n != nil {
		return e.outcomes[n]
	}
	for _, edge := range e.node.Edges {
		if inner := edge.To.Inner; inner != nil && inner.Lookup(id) != nil {
			return e.outcomes[inner.Lookup(id)]
		}
	}
	return nil
}

func (e *evaluation) notePending() {
	if e.waiting == nil {
		return
	}
	node := written(e.place(manifest.Spot{Path: e.node.Path}))
	if !e.isNew(string(graph.Pending), node, "") {
		return
	}
	note := graph.Problem{Code: graph.Pending, Place: written(e.place(e.waiting.spot))}
	what := "waits for " + e.waiting.source + ", which only a live cluster knows"
	switch behind := e.outcomeBehind(e.waiting.source); {
	case e.waiting.tooMany:
		what = fmt.Sprintf("has more than %d items, and is not expanded", MaxItems)
		note.Help = "Nothing, if that many are meant. What the node creates is left out of the sums."
	case e.definition.Instances != nil && strings.HasPrefix(e.waiting.source, compile.Schema+".spec"):
		what = "waits for " + e.waiting.source + ", which the instance does not set"
		note.Help = "Set it, give it a default, or read it with .? and orValue(...)."
	case behind != nil && behind.remedy != "":
		what = "waits for " + e.waiting.source + "; to settle it, add " + behind.remedy + " to the inputs"
	default:
		note.Help = "No input can settle it. Sums that depend on it are marked incomplete."
	}
	note.Message = fmt.Sprintf("in %s, node %q %s", e.owner.Label(), e.node.ID, what)
	e.pending = append(e.pending, pendingNote{note, keyOf(node)})
}

// fail reports a bug at run time.
func (e *evaluation) fail(part *compile.Part, err error) {
	if errors.Is(err, cel.ErrTooCostly) {
		e.stop(e.place(part.Spot), "in %s, %v", cel.Quote(part.Content), err)
		e.failed = true
		return
	}
	reason := err.Error()
	if e.Marks&cel.Secret != 0 && !errors.Is(err, cel.ErrBytes) {
		reason = "the reason is withheld, because it could quote a Secret's value"
	}
	problem := e.failAt(part.Spot, "%s fails: %.200s", cel.Quote(part.Content), reason)
	if errors.Is(err, cel.ErrBytes) {
		problem.Help = "Convert it with string(...). For a Secret's data: " + compile.BytesHelp
	}
}

func (e *evaluation) failAt(spot manifest.Spot, format string, args ...any) *graph.Problem {
	if e.failed = true; e.quiet {
		return &graph.Problem{}
	}
	problem := e.report(graph.EvaluationFailed, e.place(spot), "in %s, node %q: %s", e.owner.Label(), e.node.ID, fmt.Sprintf(format, args...))
	problem.Related = e.rootAsRelated(problem.Place)
	return problem
}

// waitForEver reports a value that is missing and that nothing will supply.
func (e *evaluation) waitForEver(part *compile.Part, missing *cel.MissingError) {
	if e.failed = true; e.quiet {
		return
	}
	what := cel.Quote(part.Content)
	if path := e.pathTo(missing.Key, part.Expression.Uses); missing.Key != "" && strings.HasSuffix(path, "."+missing.Key) {
		what = path
	} else if e.Marks&cel.Secret == 0 {
		what += fmt.Sprintf(" (%.80s)", missing.Error())
	}
	expression := e.place(part.Spot)
	at := expression
	if e.definition.Instances != nil {
		at = placeIn(e.owner.Object, "spec")
	}
	problem := e.reportAbout(what, graph.MissingValue, at, "%s would wait for ever: node %q reads %s, which has no value", e.owner.Label(), e.node.ID, what)
	if e.definition.Instances != nil {
		problem.Related = []graph.Related{{Place: written(expression), Message: "read here"}}
	}
	problem.Related = append(problem.Related, e.rootAsRelated(problem.Place)...)
}
