package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// A graph with more nodes than maxDrawnNodes, or more edges than maxDrawnEdges, is listed and not drawn.
const (
	maxDrawnNodes = 150
	maxDrawnEdges = 1000
)

type pageGraph struct {
	Name, Names, Targets, Status, Dialect, Where string
	Tone                                         tone
	Open                                         bool
	Faults                                       listing[pageFault]
	Reads                                        listing[pageRead]
	drawing
}

// A pageFault is one reason why a graph is invalid. Anchor leads to its finding, if the page has that.
type pageFault struct{ Message, Where, Anchor string }

type pageRead struct{ From, To, Fields string }

// pageGraphs lists the invalid ones first. Findings are those of the page, in its order.
func pageGraphs(r *finding.Report, findings []*finding.Finding) listing[pageGraph] {
	byName := map[string][]int{}
	for i, f := range findings {
		if f.Resource != nil && f.Change != fixed {
			byName[f.Resource.Name] = append(byName[f.Resource.Name], i)
		}
	}
	graphs := slices.Clone(r.Graphs)
	slices.SortStableFunc(graphs, func(a, b finding.Graph) int {
		_, toneA := graphStatus(&a)
		_, toneB := graphStatus(&b)
		return toneB.rank() - toneA.rank()
	})
	return listOf(graphs, htmlEntries, func(i int, g finding.Graph) pageGraph {
		entry := newPageGraph(r, &g)
		entry.Open = i < htmlOpen
		if !g.Valid {
			entry.Faults = listOf(faultsOf(r, &g, findings, byName[g.Name]), maxRelated, func(_ int, f pageFault) pageFault { return f })
		}
		return entry
	})
}

// faultsOf returns the severest findings about a graph among those at some positions, or else what was waived.
func faultsOf(r *finding.Report, g *finding.Graph, findings []*finding.Finding, positions []int) []pageFault {
	var faults []pageFault
	var severest int
	for _, i := range positions {
		f := findings[i]
		if !isAboutGraph(f, g) || f.Level.Rank() < severest {
			continue
		}
		if f.Level.Rank() > severest {
			severest = f.Level.Rank()
			faults = nil
		}
		faults = append(faults, pageFault{sentence(f.Message), short(fileLine(f.Location)), anchorOf(i)})
	}
	for i := range r.Waived {
		if w := &r.Waived[i]; severest < finding.Error.Rank() && isAboutGraph(&w.Finding, g) {
			faults = append(faults, pageFault{Message: sentence(w.Message + " (waived: " + w.Reason + ")"), Where: short(fileLine(w.Location))})
		}
	}
	if len(faults) == 0 {
		return []pageFault{{Message: "No finding gives the reason: its rule is off, or the graph is from a snapshot."}}
	}
	return faults
}

func isAboutGraph(f *finding.Finding, g *finding.Graph) bool {
	o := f.Resource
	// The kind of an ExperimentalGraph is Graph.
	return o != nil && o.Name == g.Name && o.Namespace == g.Namespace && strings.HasSuffix(g.Dialect, o.Kind) &&
		(f.Target == g.Target || slices.Contains(f.Targets, g.Target))
}

func newPageGraph(r *finding.Report, g *finding.Graph) pageGraph {
	entry := pageGraph{
		Name: short(graphName(r, g)), Names: tabbed(g.Name), Targets: targetList(r, g.Target), Dialect: short(g.Dialect),
		Where: short(fileLine(g.Location)),
	}
	entry.Status, entry.Tone = graphStatus(g)
	nodes, edges := nodesAndEdges(g)
	entry.Reads = listOf(edges, maxDrawnEdges, func(_ int, e finding.GraphEdge) pageRead {
		return pageRead{short(e.From), short(e.To), short(strings.Join(e.Fields, ", "))}
	})
	if len(nodes) <= maxDrawnNodes && len(edges) <= maxDrawnEdges {
		entry.draw(nodes, edges)
	}
	return entry
}

// nodesAndEdges adds what only Dependencies holds, as it may for a graph that did not compile.
func nodesAndEdges(g *finding.Graph) ([]finding.GraphNode, []finding.GraphEdge) {
	nodes, edges := slices.Clone(g.Nodes), slices.Clone(g.Edges)
	hasNode, hasEdge := map[string]bool{}, map[[2]string]bool{}
	for _, n := range nodes {
		hasNode[n.ID] = true
	}
	for _, e := range edges {
		hasEdge[[2]string{e.From, e.To}] = true
	}
	for _, id := range slices.Sorted(maps.Keys(g.Dependencies)) {
		if !hasNode[id] {
			nodes = append(nodes, finding.GraphNode{ID: id})
		}
		for _, to := range g.Dependencies[id] {
			if !hasEdge[[2]string{id, to}] {
				edges = append(edges, finding.GraphEdge{From: id, To: to})
			}
		}
	}
	return nodes, edges
}
