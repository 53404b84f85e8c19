package expand

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// merge puts the trees together, in order.
func (x *expander) merge(trees []*tree) *Result {
	result := &Result{}
	trees = withoutReplaced(trees)
	taken, suffixes := map[manifest.Identity]*manifest.Object{}, map[manifest.Identity]int{}
	for _, t := range trees {
		dropped := map[*manifest.Object]bool{}
		for _, o := range t.objects {
			id := o.Identity()
			suffixes[id]++
			if manifest.IsPending(o.Name) && suffixes[id] > 1 {
				rename(o, o.Name+"-"+strconv.Itoa(suffixes[id]))
				id = o.Identity()
			}
			earlier, input := taken[id], x.inventory.Get(id.Type, id.Namespace, id.Name)
			switch {
			case dropped[o.Creator()]:
				dropped[o] = true
			case earlier != nil:
				dropped[o] = true
				t.duplicate(earlier, o)
			case o.Snapshot && input != nil && !input.Snapshot:
				dropped[o] = true
			default:
				taken[id] = o
				result.Objects = append(result.Objects, o)
			}
		}
	}
	x.mergeGaps(trees, result)
	x.mergeDefinitions(trees, result)
	mergeProblems(trees, result)
	return result
}

// withoutReplaced drops the roots that another root creates: a dump of a cluster holds both.
func withoutReplaced(trees []*tree) []*tree {
	roots := make(map[manifest.Identity]*tree, len(trees))
	for _, t := range trees {
		roots[t.root.Identity()] = t
	}
	replaced, recreates := map[*tree]bool{}, map[*tree]bool{}
	for _, t := range trees {
		for _, o := range t.owners {
			if other := roots[o.Identity()]; other == t {
				recreates[t] = true
			} else if other != nil && (other.root.Snapshot || !t.root.Snapshot) {
				replaced[other] = true
			}
		}
	}
	// Roots that create one another must not all vanish.
	return slices.DeleteFunc(trees, func(t *tree) bool { return replaced[t] && !recreates[t] })
}

func rename(o *manifest.Object, name string) {
	o.Name, o.Value = name, o.Value.With(manifest.Path{"metadata", "name"}, manifest.StringValue(name))
}

func (x *expander) mergeGaps(trees []*tree, result *Result) {
	inhabited := map[string]bool{"": true}
	for _, o := range result.Objects {
		inhabited[o.Namespace] = true
	}
	for _, t := range trees {
		for _, gap := range t.gaps {
			// A namespace with nothing in it has no row, and the gap would go unseen.
			if !inhabited[gap.Namespace] && len(x.inventory.In(gap.Namespace)) == 0 && t.root.Namespace != "" {
				gap.Namespace = t.root.Namespace
			}
			result.Gaps = append(result.Gaps, gap)
		}
	}
	x.unexpanded(result)
}

// unexpanded finds the objects that look like instances or Graphs, but for which nothing was compiled.
func (x *expander) unexpanded(result *Result) {
	objects := slices.Concat(x.inventory.Objects(), result.Objects)
	obstacles := x.obstacles(objects)
	for _, o := range objects {
		if obstacle := obstacles[o.Type()]; obstacle != "" && !x.createsMore(o.APIVersion, o.Kind) && inventory.Applied(o) {
			result.Gaps = append(result.Gaps, Gap{
				Namespace: o.Namespace, Reason: NoDefinition, Place: written(placeIn(o, "apiVersion")), Root: o.RootCreator(),
				Message: fmt.Sprintf("%s was not expanded: it is %.80s, and %s", o.Label(), o.APIVersion, obstacle),
			})
		}
	}
}

// obstacles says, for each type of instance or Graph, what can keep an object of that type from being expanded.
func (x *expander) obstacles(objects []*manifest.Object) map[string]string {
	obstacles := map[string]string{}
	for _, dialect := range graph.Dialects() {
		typ := dialect.Type()
		if !dialect.HasSchema {
			obstacles[typ] = "only " + dialect.APIVersion + " is known"
			continue
		}
		for _, o := range objects {
			if o.Type() != typ {
				continue
			}
			kind := compile.DeclaredBy(o)
			obstacle := fmt.Sprintf("its definition declares %.80s", kind.APIVersion)
			if o.Creator() != nil {
				obstacle = "its definition is created by " + o.Creator().Label() + ", not given among the inputs"
			} else if o.APIVersion != dialect.APIVersion {
				obstacle = fmt.Sprintf("its definition is of the unknown version %.80s", o.APIVersion)
			}
			// Of several, the choice must not depend on the order of input.
			declared := manifest.TypeOf(manifest.GroupOf(kind.APIVersion), kind.Kind)
			obstacles[declared] = max(obstacles[declared], obstacle)
		}
	}
	return obstacles
}

func (x *expander) mergeDefinitions(trees []*tree, result *Result) {
	byRoot := make(map[*manifest.Object]*tree, len(x.graphs))
	for _, t := range trees {
		if x.graphs[t.root] != nil {
			byRoot[t.root] = t
		}
	}
	for _, d := range x.Definitions {
		row, t := Row{d.Row(), d.Object}, cmp.Or(byRoot[d.Object], &tree{})
		row.Valid = row.Valid && !t.invalidChild
		result.Rows = append(result.Rows, row)
		for _, problem := range d.List {
			problem = inDefinition(problem, d.Object)
			if instant, known := t.instants[keyOf(problem.Place)]; known && problem.Code == graph.TimeGate {
				problem.Message = compile.WithInstant(problem.Message, instant)
			}
			result.Problems = append(result.Problems, Problem{Problem: problem})
		}
	}
}

// inDefinition gives a compiler's problem the places that the user can edit.
func inDefinition(problem graph.Problem, definition *manifest.Object) graph.Problem {
	problem.Place = written(graph.Place{Object: definition, Spot: problem.Spot})
	problem.Related = slices.Clone(problem.Related)
	for i := range problem.Related {
		related := &problem.Related[i]
		related.Place = written(graph.Place{Object: cmp.Or(related.Object, definition), Spot: related.Spot})
	}
	return problem
}

// mergeProblems reports each problem of a root once, and each pending node once for all its instances.
func mergeProblems(trees []*tree, result *Result) {
	type note struct{ index, others int }
	var nodes []spotKey
	notes := map[spotKey]*note{}
	for _, t := range trees {
		if t.root.Snapshot {
			continue
		}
		for _, problem := range t.problems {
			result.Problems = append(result.Problems, Problem{Problem: *problem, Always: true})
		}
		for _, pending := range t.pending {
			if first := notes[pending.node]; first != nil {
				first.others++
				continue
			}
			notes[pending.node], nodes = &note{index: len(result.Problems)}, append(nodes, pending.node)
			result.Problems = append(result.Problems, Problem{Problem: pending.Problem, Always: true})
		}
	}
	for _, node := range nodes {
		if first := notes[node]; first.others > 0 {
			result.Problems[first.index].Message += fmt.Sprintf(" (and likewise for %d more)", first.others)
		}
	}
}
