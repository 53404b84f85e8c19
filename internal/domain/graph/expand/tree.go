package expand

import (
	"fmt"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	"github.com/manifest-audit/audit/internal/manifest"
)

// tree is the expansion of one root.
type tree struct {
	*expander
	cel.State
	root *manifest.Object
	// compiling is shared by all the Graphs that it creates.
	compiling compile.Budget
	// objects are all that it creates, and owners those of them that create more. made also counts the dropped.
	objects, owners []*manifest.Object
	made            int
	taken           map[manifest.Identity]*manifest.Object

	problems []*graph.Problem
	pending  []pendingNote
	gaps     []Gap
	said     map[remark]bool
	// instants are the times at which the root's gates open.
	instants map[spotKey]string
	// invalidChild says that a child Graph, which could be compiled only once it was rendered, did not compile.
	invalidChild bool
	// hiddenCause says that a definition that is needed is invalid, and in a snapshot.
	hiddenCause bool
	// stopped says that a limit was passed.
	stopped bool
}

// remark identifies a problem, a note or a gap, none of which is worth making twice for one root.
type remark struct {
	kind    string
	place   spotKey
	subject string
}

type pendingNote struct {
	graph.Problem
	node spotKey
}

// owner is an instance or Graph that is to be expanded.
type owner struct {
	*manifest.Object
	// value is the object with no Secret's value hidden, and marked says where those are.
	value  manifest.Value
	marked []cel.Marked
	depth  int
	// stamped says that a Graph was compiled with its parent.
	stamped bool
}

func (x *expander) grow(root *manifest.Object) *tree {
	t := &tree{expander: x, root: root, taken: map[manifest.Identity]*manifest.Object{}}
	t.expand(owner{Object: root, value: root.Value})
	if t.stopped {
		// Half of a runaway is of no use, and would only slow the rest of the audit.
		for _, o := range append(t.objects, root) {
			if o.Namespace != "" || o == root {
				t.gap(Gap{Namespace: o.Namespace, Reason: Failure, Message: "the expansion of " + root.Label() + " was stopped at a limit", Place: placeIn(root, "kind")})
			}
		}
		t.objects, t.owners, t.pending = nil, nil, nil
	}
	t.taken, t.compiling = nil, compile.Budget{}
	return t
}

func (t *tree) isNew(kind string, place graph.Place, subject string) bool {
	key := remark{kind, keyOf(place), subject}
	if t.said[key] {
		return false
	}
	if t.said == nil {
		t.said = map[remark]bool{}
	}
	t.said[key] = true
	return true
}

// report records a problem unless the root has it already, and returns it for the caller to add to.
func (t *tree) report(code graph.Code, place graph.Place, format string, args ...any) *graph.Problem {
	return t.reportAbout("", code, place, format, args...)
}

func (t *tree) reportAbout(subject string, code graph.Code, place graph.Place, format string, args ...any) *graph.Problem {
	problem := &graph.Problem{Code: code, Place: written(place), Subject: t.root.Label() + " " + subject}
	if len(t.problems) < graph.MaxProblems && t.isNew(string(code), problem.Place, subject) {
		problem.Message = fmt.Sprintf(format, args...)
		t.problems = append(t.problems, problem)
	}
	return problem
}

// stop ends the root's expansion at a limit.
func (t *tree) stop(place graph.Place, format string, args ...any) {
	if !t.stopped {
		t.stopped = true
		t.report(graph.EvaluationFailed, place, "the expansion of %s was stopped: %s", t.root.Label(), fmt.Sprintf(format, args...)).
			Related = t.rootAsRelated(written(place))
	}
}

func (t *tree) rootAsRelated(of graph.Place) []graph.Related {
	if of.Object == t.root {
		return nil
	}
	return []graph.Related{{Place: placeIn(t.root, "metadata", "name"), Message: "while expanding " + t.root.Label()}}
}

// overspent checks the root's cost, and reports whether the expansion has stopped.
func (t *tree) overspent(place graph.Place) bool {
	if t.Spent > MaxRootCost {
		t.stop(place, "it costs more than the limit of %d steps", MaxRootCost)
	}
	return t.stopped
}

func (t *tree) gap(gap Gap) {
	if gap.Place, gap.Root = written(gap.Place), t.root; t.isNew("gap", gap.Place, gap.Namespace+" "+gap.Kind) {
		// The problems of a snapshot are not shown.
		gap.Reported = gap.Reason == Failure && !t.root.Snapshot && !t.hiddenCause
		t.gaps = append(t.gaps, gap)
	}
}

func (t *tree) duplicate(earlier, later *manifest.Object) {
	makers := "by " + later.Creator().Label() + " twice"
	if earlier.Creator() != later.Creator() {
		makers = "by both " + earlier.Creator().Label() + " and " + later.Creator().Label()
	}
	problem := t.report(graph.DuplicateObject, placeIn(later, "metadata", "name"), "%s is created %s", later.Label(), makers)
	if first := written(placeIn(earlier, "metadata", "name")); keyOf(first) != keyOf(problem.Place) {
		problem.Related = []graph.Related{{Place: first, Message: "first created here"}}
	}
	problem.Related = append(problem.Related, t.rootAsRelated(problem.Place)...)
}

// emit takes an object that a template made, and expands it in turn if it is an instance or a Graph.
func (t *tree) emit(made owner) {
	o := made.Object
	if t.made++; t.made > MaxRootObjects {
		t.stop(placeIn(o, "kind"), "it creates more than the limit of %d objects", MaxRootObjects)
		return
	}
	if !manifest.IsPending(o.Name) {
		if earlier := t.taken[o.Identity()]; earlier != nil {
			t.duplicate(earlier, o)
			return
		}
		t.taken[o.Identity()] = o
	}
	t.objects = append(t.objects, o)
	if !t.createsMore(o.APIVersion, o.Kind) {
		return
	}
	if t.owners = append(t.owners, o); made.depth > compile.MaxDepth {
		t.stop(placeIn(o, "kind"), "instances and Graphs create one another more than %d levels deep", compile.MaxDepth)
		return
	}
	t.expand(made)
}

func (x *expander) createsMore(apiVersion, kind string) bool {
	dialect := x.DialectOf(apiVersion, kind)
	return dialect != nil && !dialect.HasSchema || x.DefinitionOf(apiVersion, kind) != nil
}

func (t *tree) expand(o owner) {
	f := &frame{tree: t, owner: o, definition: t.DefinitionOf(o.APIVersion, o.Kind)}
	var obstacle string
	reason := Failure
	switch {
	case f.definition != nil:
		obstacle = f.admitInstance()
	case o.Object != t.root && !t.DialectOf(o.APIVersion, o.Kind).IsSettled(o.Value):
		obstacle, reason = "its nodes are pending", Waiting
	default:
		obstacle = f.admitGraph()
	}
	if obstacle != "" {
		t.gap(Gap{Namespace: o.Namespace, Reason: reason, Message: o.Label() + " was not expanded: " + obstacle, Place: placeIn(o.Object, "kind")})
		return
	}
	f.run(f.definition.Scope)
	if o.Object == t.root && f.definition.Instances == nil {
		f.solveTimers()
	}
}
