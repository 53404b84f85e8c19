package expand

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/compile"
)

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
		out.value = cel.Absent()
	case undecided:
		out.value = cel.Undecided(n.ID)
		e.leaveOut(n, Waiting)
	case failed:
		out.value, made = cel.Undecided(n.ID), nil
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
		e.outcome.partial = e.outcome.partial || e.Marks&cel.Partial != 0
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
	values := make([]cel.Value, count)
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
	if out.value = cel.ListOf(values); e.partialItems {
		out.value.Marks |= cel.Partial
		e.leaveOut(n, Selection)
	}
	return made
}

// lists evaluates the dimensions of forEach, and returns them with the number of their combinations.
func (e *evaluation) lists() ([]cel.Value, int) {
	n, out := e.node, &e.outcome
	lists, iterators, count := make([]cel.Value, len(n.Lists)), make([]iterator, len(n.Lists)), 1
	for i, text := range n.Lists {
		wasLive := e.live
		e.live = false
		list, ok := e.whole(text)
		iterators[i] = iterator{name: n.ForEach[i].Name, live: e.live}
		e.live = e.live || wasLive
		// Each item is known in full, though there may be more of them.
		list.Marks, e.partialItems = e.Marks&^cel.Partial, e.partialItems || e.Marks&cel.Partial != 0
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
func (e *evaluation) inline() cel.Value {
	e.run(e.node.Inner)
	values := map[string]cel.Value{}
	for _, n := range e.node.Inner.Nodes {
		if out := e.outcomes[n]; out != nil && out.fate != excluded && n.Body != graph.Patch {
			values[n.ID] = out.value
		}
	}
	return e.MapOf(values)
}
