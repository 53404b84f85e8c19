package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// The measures of a drawing, in pixels. A character is a little wider than that of any monospaced font at its size.
const (
	minBoxWidth, boxHeight = 140, 44
	boxPadding, lineHeight = 12, 15
	idCharacter, character = 7.4, 6.8
	laneHeight             = 4
	columnGap, rowGap      = 52, 16
	drawingMargin          = 6
)

// boxText is how many code points of an id or a kind a box shows.
const boxText = 64

// A drawing is a graph's nodes and edges, laid out.
type drawing struct {
	Width, Height int
	Boxes         []*box
	Arrows        []arrow
}

// A box is a node. One without an ID is a lane: room kept in a column for the arrows from a node that pass through it.
type box struct {
	ID, Kind, Traits, Title, Class string
	Repeats                        bool
	X, Y, Width, Height            int
	column                         int
	// sources are the boxes of the column before that lead to this one.
	sources []*box
}

func (b *box) middle() int { return b.Y + b.Height/2 }

type arrow struct {
	Path, Title string
	Soft        bool
}

// newBox says in words what its shape shows. Labels keeps two ids apart that are cut to the same text.
func newBox(n finding.GraphNode, labels distinct) *box {
	b := &box{ID: labels.of(plain(clip(n.ID, boxText))), Kind: plain(clip(n.Kind, boxText)), Repeats: n.ForEach, Height: boxHeight}
	var traits []string
	if n.Body != "" && n.Body != "template" {
		b.Class = "passive"
		traits = append(traits, plain(clip(n.Body, boxText)))
	}
	if n.ForEach {
		traits = append(traits, "forEach")
	}
	if n.IncludeWhen {
		b.Class += " conditional"
		traits = append(traits, "includeWhen")
	}
	b.Traits = strings.Join(traits, ", ")
	b.Title = short(joinSet(": ", n.ID, joinSet(", ", n.Kind, b.Traits)))
	if b.Kind == "" {
		b.Kind, b.Traits = b.Traits, ""
	}
	if b.Traits != "" {
		b.Height += lineHeight
	}
	text := max(float64(columns(b.ID))*idCharacter, float64(max(columns(b.Kind), columns(b.Traits)))*character)
	b.Width = max(int(text)+2*boxPadding, minBoxWidth)
	return b
}

// draw lays the nodes out in columns, each to the right of all that it reads, with arrows the way the data flows.
func (p *drawing) draw(nodes []finding.GraphNode, edges []finding.GraphEdge) {
	byID := map[string]*box{}
	labels := distinct{}
	for _, n := range nodes {
		b := newBox(n, labels)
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
				lanes[key] = &box{Height: laneHeight, column: column, sources: []*box{route[len(route)-1]}}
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
func (p *drawing) place(columns [][]*box) {
	p.Width = drawingMargin
	for _, column := range columns {
		width := 0
		for _, b := range column {
			width = max(width, b.Width)
			for _, source := range b.sources {
				b.Y += source.middle()
			}
			b.Y = b.Y/max(len(b.sources), 1) - b.Height/2
		}
		slices.SortStableFunc(column, func(a, b *box) int { return cmp.Compare(a.middle(), b.middle()) })
		free := drawingMargin
		for _, b := range column {
			b.X, b.Y, b.Width = p.Width, max(b.Y, free), width
			free = b.Y + b.Height + rowGap
			p.Height = max(p.Height, free+rowGap)
		}
		p.Width += width + columnGap
	}
	p.Width += drawingMargin - columnGap
}

func pathThrough(route []*box) string {
	first, last := route[0], route[len(route)-1]
	if last.column <= first.column { // it closes a cycle: go back underneath
		x1, y1, x2, y2 := first.X+first.Width*2/3, first.Y+first.Height, last.X+last.Width/3, last.Y+last.Height
		low := max(y1, y2) + 2*rowGap
		return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1, low, x2, low, x2, y2)
	}
	var path strings.Builder
	fmt.Fprintf(&path, "M%d %d", first.X+first.Width, first.middle())
	for i, b := range route[1:] {
		bend := b.X - columnGap/2
		fmt.Fprintf(&path, "C%d %d %d %d %d %d", bend, route[i].middle(), bend, b.middle(), b.X, b.middle())
		if b != last {
			fmt.Fprintf(&path, "h%d", b.Width)
		}
	}
	return path.String()
}
