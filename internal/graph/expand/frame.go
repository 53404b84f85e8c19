package expand

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/graph"
	"github.com/manifest-audit/audit/internal/graph/compile"
	"github.com/manifest-audit/audit/internal/graph/expr"
	"github.com/manifest-audit/audit/internal/manifest"
)

// frame is the expansion of one instance or Graph.
type frame struct {
	*tree
	owner      owner
	definition *compile.Definition
	schema     expr.Value
	outcomes   map[*compile.Node]*outcome
}

// fate is what became of a node. Among a node's hard dependencies, the greatest decides.
type fate int

const (
	included fate = iota
	// undecided is a node whose includeWhen or forEach is pending.
	undecided
	failed
	excluded
)

type outcome struct {
	fate  fate
	value expr.Value
	// settled says that the node is a def whose value nothing in a cluster could change.
	settled bool
	// remedy names the input that would settle what is pending in the node.
	remedy string
	// partial says that whether the node exists depends on a selection of which the cluster may hold more.
	partial bool
}

func (f *frame) place(spot manifest.Spot) graph.Place {
	return graph.Place{Object: f.definition.Object, Spot: spot}
}

// namespace is the one that an object takes if it names none.
func (f *frame) namespace() string { return cmp.Or(f.owner.Namespace, "default") }

func (f *frame) run(scope *compile.Scope) {
	if f.outcomes == nil {
		f.outcomes = make(map[*compile.Node]*outcome, len(scope.Nodes))
	}
	for _, n := range scope.Steady {
		if f.overspent(f.place(graph.At(n.Path, "id"))) {
			return
		}
		e := &evaluation{frame: f, node: n}
		f.outcomes[n] = e.decide()
	}
}

// decide takes a node through the steps of expansion.
func (e *evaluation) decide() *outcome {
	n, out := e.node, &e.outcome
	for _, edge := range n.Edges {
		if dependency := e.outcomes[edge.To]; !edge.Soft {
			out.fate, out.partial = max(out.fate, dependency.fate), out.partial || dependency.partial
		}
		if e.readsFailure(edge) {
			out.fate = max(out.fate, failed)
		}
	}
	if n.Finalizes != "" {
		out.fate, out.partial = excluded, false
	}
	// A node that follows an undecided or failed one adds no finding of its own, but may still be known to be excluded.
	e.quiet = out.fate != included
	if out.fate != excluded {
		out.fate = max(out.fate, e.inclusion())
	}
	var made []owner
	if out.fate == included {
		made = e.items()
	}
	switch out.fate {
	case excluded:
		out.value = expr.Absent()
	case undecided:
		out.value = expr.Undecided(n.ID)
		e.leaveOut(n, Waiting)
	case failed:
		out.value, made = expr.Undecided(n.ID), nil
		e.leaveOut(n, Failure)
	case included:
	}
	if out.partial {
		e.leaveOut(n, Selection)
	}
	if out.fate != failed && out.fate != excluded {
		e.notePending()
	}
	before := len(e.objects)
	for _, o := range made {
		if !e.stopped {
			e.emit(o)
		}
	}
	if out.partial || e.partialItems {
		e.spreadSelection(e.objects[before:])
	}
	return out
}

// spreadSelection leaves a gap wherever a node that depends on a selection created something, directly or not. More
// items could add to any of those namespaces, unless the name allows only one object in each.
func (e *evaluation) spreadSelection(created []*manifest.Object) {
	if len(created) == 0 {
		return
	}
	marked, onePerNamespace := e.namespaceOf(e.node), !e.outcome.partial && !nameVaries(e.node)
	for _, o := range created {
		if o.Namespace != "" && o.Namespace != marked && (!onePerNamespace || o.Creator != e.owner.Object) {
			gap := e.gapOf(e.node, Selection, o.Namespace)
			gap.Group, gap.Kind = o.Group(), o.Kind
			e.gap(gap)
		}
	}
}

// nameVaries reports whether the items of a forEach can have different names.
func nameVaries(n *compile.Node) bool {
	name := n.Fields.Child("metadata").Child("name")
	if name == nil || name.Text == nil { // It is literal, or part of a larger expression.
		return n.Content.Value.Get("metadata", "name").Str() == ""
	}
	return slices.ContainsFunc(n.ForEach, func(i graph.Iterator) bool { return name.Text.Reads(i.Name) })
}

// readsFailure reports whether an edge leads to a node of an inline graph that failed.
func (e *evaluation) readsFailure(edge *compile.Edge) bool {
	if edge.To.Inner == nil {
		return false
	}
	for path := range edge.Fields {
		scope := edge.To.Inner
		for id := range strings.SplitSeq(path, ".") {
			n := scope.Own(id)
			if out := e.outcomes[n]; out != nil && out.fate == failed {
				return true
			}
			if n == nil || n.Inner == nil {
				break
			}
			scope = n.Inner
		}
	}
	return false
}

// inclusion evaluates includeWhen, in order, as the controller does.
func (e *evaluation) inclusion() fate {
	result := included
	for _, condition := range e.node.Conditions {
		// What follows a pending condition may rely on it, so that its failure proves nothing.
		e.quiet = e.quiet || result == undecided
		value, ok := e.whole(condition)
		e.outcome.partial = e.outcome.partial || e.Marks&expr.Partial != 0
		value, present := value.Unwrapped()
		holds, isBool := value.Bool()
		text, isText := value.Str()
		_, pending := value.Pending()
		switch {
		case !ok && !e.quiet:
			return failed
		case !ok || pending:
			result = undecided
		case isText && e.definition.Dialect.StringConditions:
			if text != "true" {
				return excluded
			}
		case !present || isBool && !holds:
			return excluded
		case !isBool:
			e.fail(&condition.Parts[0], fmt.Errorf("it gives %s, and includeWhen needs a bool", value.TypeName()))
			return failed
		}
	}
	return result
}

// items evaluates forEach and the body for each item. It sets the outcome, and returns the objects to emit.
func (e *evaluation) items() []owner {
	n, out := e.node, &e.outcome
	if n.Inner != nil {
		out.value = e.inline()
		return nil
	}
	lists, count := e.lists()
	if out.fate != included {
		return nil
	}
	var made []owner
	values := make([]expr.Value, count)
	for i := range count {
		for d, rest := len(lists)-1, i; d >= 0; d-- {
			length, _ := lists[d].Len()
			e.iterators[d].value, rest = lists[d].Index(rest%length), rest/length
		}
		value, object := e.item()
		if e.failed || e.overspent(e.place(n.Content.Spot())) {
			out.fate = failed
			return nil
		}
		if values[i] = value; object.Object != nil {
			made = append(made, object)
		}
	}
	out.settled = n.Body == graph.Def && !e.live
	if !n.Repeats {
		out.value = values[0]
		return made
	}
	if out.value = expr.ListOf(values); e.partialItems {
		out.value.Marks |= expr.Partial
		e.leaveOut(n, Selection)
	}
	return made
}

// lists evaluates the dimensions of forEach, and returns them with the number of their combinations.
func (e *evaluation) lists() ([]expr.Value, int) {
	n, out := e.node, &e.outcome
	lists, iterators, count := make([]expr.Value, len(n.Lists)), make([]iterator, len(n.Lists)), 1
	for i, text := range n.Lists {
		wasLive := e.live
		e.live = false
		list, ok := e.whole(text)
		iterators[i] = iterator{name: n.ForEach[i].Name, live: e.live}
		e.live = e.live || wasLive
		// Each item is known in full, though there may be more of them.
		list.Marks, e.partialItems = e.Marks&^expr.Partial, e.partialItems || e.Marks&expr.Partial != 0
		length, isList := list.Len()
		switch _, pending := list.Pending(); {
		case !ok:
			out.fate = failed
		case pending:
			out.fate = max(out.fate, undecided)
		case !isList:
			out.fate = failed
			e.fail(&text.Parts[0], fmt.Errorf("it gives %s, and forEach needs a list", list.TypeName()))
		default:
			lists[i], count = list, min(count*length, MaxItems+1)
		}
	}
	switch {
	case out.fate == undecided && count == 0:
		out.fate, e.waiting = included, nil
	case out.fate != included || count <= MaxItems:
	case e.definition.Dialect.UnlimitedForEach:
		out.fate = undecided
		e.waiting = &waiting{spot: n.Lists[0].Parts[0].Spot, tooMany: true}
	default:
		out.fate = failed
		e.fail(&n.Lists[0].Parts[0], fmt.Errorf("forEach has more than the controller's limit of %d items", MaxItems))
	}
	e.iterators = iterators
	return lists, count
}

// inline expands the nodes of an inline graph, and returns them by id.
func (e *evaluation) inline() expr.Value {
	e.run(e.node.Inner)
	values := map[string]expr.Value{}
	for _, n := range e.node.Inner.Nodes {
		if out := e.outcomes[n]; out != nil && out.fate != excluded && n.Body != graph.Patch {
			values[n.ID] = out.value
		}
	}
	return e.MapOf(values)
}

const dependsOnSelection = "depends on a selection of which the cluster may hold more"

// leaveOut records that a node may create objects that were not counted.
func (e *evaluation) leaveOut(n *compile.Node, reason Reason) {
	if n.Inner != nil {
		for _, inner := range n.Inner.Nodes {
			e.leaveOut(inner, reason)
		}
	}
	if n.Body != graph.Template || n.Finalizes != "" {
		return
	}
	gap := e.gapOf(n, reason, e.namespaceOf(n))
	apiVersion, kind := n.Content.Value.Get("apiVersion").Str(), n.Content.Value.Get("kind").Str()
	if !n.Dynamic && !e.createsMore(apiVersion, kind) {
		if gap.Group, gap.Kind = manifest.GroupOf(apiVersion), kind; e.inventory.ClusterScoped(gap.Group, kind) {
			return
		}
	}
	e.gap(gap)
}

func (e *evaluation) gapOf(n *compile.Node, reason Reason, namespace string) Gap {
	why := map[Reason]string{Waiting: "is pending", Failure: "could not be evaluated", Selection: dependsOnSelection}[reason]
	return Gap{Namespace: namespace, Reason: reason, Message: fmt.Sprintf("node %q of %s %s", n.ID, e.owner.Label(), why), Place: e.place(graph.At(n.Path, "id"))}
}

// namespaceOf returns the namespace that a template names, if that is known without its iterators, and else the owner's.
func (e *evaluation) namespaceOf(n *compile.Node) string {
	namespace := n.Content.Value.Get("metadata", "namespace")
	if field := n.Fields.Child("metadata").Child("namespace"); field != nil && field.Text != nil {
		probe := &evaluation{frame: e.frame, node: n, quiet: true}
		if namespace = probe.text(field); e.Marks&expr.Secret != 0 || namespace.HoldsPending() {
			namespace = manifest.Value{}
		}
	}
	return cmp.Or(namespace.Str(), e.owner.Namespace)
}

// solveTimers finds the instants of the time gates whose operands are known.
func (f *frame) solveTimers() {
	f.instants = map[spotKey]string{}
	for _, n := range f.definition.Nodes {
		for _, timer := range n.Timers {
			if f.Marks = 0; f.Spent > MaxRootCost {
				return
			}
			value, err := f.Eval(timer.Instant, &evaluation{frame: f, node: n})
			if err != nil {
				continue
			}
			if instant, err := f.Pack(value); err == nil && !instant.HoldsPending() && f.Marks&expr.Secret == 0 {
				f.instants[keyOf(f.place(timer.Spot))] = instant.Text()
			}
		}
	}
}
