package report

import (
	"cmp"
	"fmt"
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

// The measures of a drawing, in pixels, and the code points that fit in a box.
const (
	boxWidth, boxHeight = 172, 44
	laneHeight          = 4
	columnGap, rowGap   = 52, 14
	drawingMargin       = 4
	boxText             = 21
)

type pageGraph struct {
	Name, Targets, Status, Dialect, Where string
	Tone                                  tone
	Open                                  bool
	Width, Height                         int
	Boxes                                 []*box
	Arrows                                []arrow
	Reads                                 listing[[]string]
}

// A box is a node. One without an ID is a lane: room kept in a column for the arrows from a node that pass through it.
type box struct {
	ID, Kind, Title string
	X, Y            int
	height, column  int
	// sources are the boxes of the column before that lead to this one.
	sources []*box
}

func (b *box) middle() int { return b.Y + b.height/2 }

type arrow struct {
	Path, Title string
	Soft        bool
}

func newPageGraph(r *finding.Report, g *finding.Graph, open bool) pageGraph {
	entry := pageGraph{
		Name: short(graphName(r, g)), Targets: targetList(r, g.Target), Dialect: short(g.Dialect),
		Where: short(fileLine(g.Location)), Open: open,
	}
	entry.Status, entry.Tone = graphStatus(g)
	nodes, edges := nodesAndEdges(g)
	entry.Reads = listOf(edges, maxDrawnEdges, func(_ int, e finding.GraphEdge) []string {
		return shortAll([]string{e.From, e.To, strings.Join(e.Fields, ", ")})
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

// draw lays the nodes out in columns, each to the right of all that it reads, with arrows the way the data flows.
func (p *pageGraph) draw(nodes []finding.GraphNode, edges []finding.GraphEdge) {
	byID := map[string]*box{}
	for _, n := range nodes {
		kind := cmp.Or(n.Kind, n.Body)
		b := &box{ID: plain(clip(n.ID, boxText)), Kind: plain(clip(kind, boxText+4)), Title: short(joinSet(": ", n.ID, kind)), height: boxHeight}
		byID[n.ID] = b
		p.Boxes = append(p.Boxes, b)
	}
	edges = slices.DeleteFunc(slices.Clone(edges), func(e finding.GraphEdge) bool { return byID[e.From] == nil || byID[e.To] == nil })
	columns := assignColumns(p.Boxes, byID, edges)

	type laneKey struct {
		source *box
		column int
	}
	lanes := map[laneKey]*box{}
	routes := make([][]*box, len(edges))
	for i, e := range edges {
		source, reader := byID[e.To], byID[e.From]
		route := []*box{source}
		for column := source.column + 1; column < reader.column; column++ {
			key := laneKey{source, column}
			if lanes[key] == nil {
				lanes[key] = &box{height: laneHeight, column: column, sources: []*box{route[len(route)-1]}}
				columns[column] = append(columns[column], lanes[key])
			}
			route = append(route, lanes[key])
		}
		if reader.column > source.column {
			reader.sources = append(reader.sources, route[len(route)-1])
		}
		routes[i] = append(route, reader)
	}
	p.place(columns)
	for i, e := range edges {
		title := e.From + " reads " + joinSet(": ", e.To, strings.Join(e.Fields, ", "))
		p.Arrows = append(p.Arrows, arrow{Path: pathThrough(routes[i]), Title: short(title), Soft: e.Soft})
	}
}

// assignColumns puts each box one past the furthest that it reads. The edge that closes a cycle is ignored.
func assignColumns(boxes []*box, byID map[string]*box, edges []finding.GraphEdge) [][]*box {
	reads := map[*box][]*box{}
	for _, e := range edges {
		reads[byID[e.From]] = append(reads[byID[e.From]], byID[e.To])
	}
	entered, finished := map[*box]bool{}, map[*box]bool{}
	var columns [][]*box
	var visit func(b *box)
	visit = func(b *box) {
		if entered[b] {
			return
		}
		entered[b] = true
		for _, source := range reads[b] {
			if visit(source); finished[source] {
				b.column = max(b.column, source.column+1)
			}
		}
		finished[b] = true
		if b.column == len(columns) {
			columns = append(columns, nil)
		}
		columns[b.column] = append(columns[b.column], b)
	}
	for _, b := range boxes {
		visit(b)
	}
	return columns
}

// place puts each box as near as there is room to the height of its sources, which keeps crossings few.
func (p *pageGraph) place(columns [][]*box) {
	for i, column := range columns {
		for _, b := range column {
			for _, source := range b.sources {
				b.Y += source.middle()
			}
			b.Y = b.Y/max(len(b.sources), 1) - b.height/2
		}
		slices.SortStableFunc(column, func(a, b *box) int { return cmp.Compare(a.middle(), b.middle()) })
		free := drawingMargin
		for _, b := range column {
			b.X, b.Y = drawingMargin+i*(boxWidth+columnGap), max(b.Y, free)
			free = b.Y + b.height + rowGap
			p.Width, p.Height = b.X+boxWidth+columnGap, max(p.Height, free+rowGap)
		}
	}
}

func pathThrough(route []*box) string {
	first, last := route[0], route[len(route)-1]
	if last.column <= first.column { // it closes a cycle: go back underneath
		x1, y1, x2, y2 := first.X+boxWidth*2/3, first.Y+boxHeight, last.X+boxWidth/3, last.Y+boxHeight
		low := max(y1, y2) + 2*rowGap
		return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1, low, x2, low, x2, y2)
	}
	var path strings.Builder
	fmt.Fprintf(&path, "M%d %d", first.X+boxWidth, first.middle())
	for i, b := range route[1:] {
		bend := b.X - columnGap/2
		fmt.Fprintf(&path, "C%d %d %d %d %d %d", bend, route[i].middle(), bend, b.middle(), b.X, b.middle())
		if b != last {
			fmt.Fprintf(&path, "h%d", boxWidth)
		}
	}
	return path.String()
}
