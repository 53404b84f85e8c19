package report

import (
	"cmp"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// tables writes what only -v shows.
func (t textWriter) tables() {
	r := t.report
	textTable(t, unplacedTitle, unplaced(r), unplacedHeader(),
		func(row *finding.Placement) []cell {
			return append(cells(placementTone(row.Status).style(), string(row.Status)), cells("", unplacedRow(r, row)...)...)
		})
	t.sidecarTable()
	textTable(t, "Constraints", r.Constraints, constraintHeader(),
		func(c finding.Constraint) []cell {
			return append(cells(statusTone(c.Status).style(), c.Status), cells("", constraintRow(r, c)...)...)
		})
	textTable(t, "Graphs", r.Graphs, []string{"status", "graph", "dialect", "declared at", "order"},
		func(g finding.Graph) []cell {
			status, shade := graphStatus(&g)
			return append(cells(shade.style(), status),
				cells("", graphName(r, &g), g.Dialect, fileLine(g.Location), strings.Join(g.Order, ", "))...)
		})
	textTable(t, "Skipped", r.Skipped, nil,
		func(s manifest.Skip) []cell { return cells("", skipPlace(s), s.Reason) })
}

func textTable[T any](t textWriter, title string, list []T, header []string, row func(T) []cell) {
	if len(list) == 0 {
		return
	}
	var rows [][]cell
	if header != nil {
		rows = append(rows, cells(dim, header...))
	}
	for _, element := range list {
		rows = append(rows, row(element))
	}
	t.heading(title)
	t.table("  ", rows)
	t.line()
}

func constraintHeader() []string {
	return []string{"status", "constraint", "expected", "actual", "snapshot", "declared at"}
}

// constraintRow leaves out the status, which each format colours in its own way.
func constraintRow(r *finding.Report, c finding.Constraint) []string {
	return []string{inTarget(r, c.Target, c.Name), c.Expected, cmp.Or(c.Actual, "no reading"), c.Snapshot, fileLine(c.Location)}
}

func graphName(r *finding.Report, g *finding.Graph) string {
	return inTarget(r, g.Target, joinSet("/", g.Namespace, g.Name))
}

func graphStatus(g *finding.Graph) (string, tone) {
	if g.Valid {
		return "valid", good
	}
	return "invalid", bad
}

func skipPlace(s manifest.Skip) string {
	if s.Line == 0 {
		return s.File
	}
	return fileLine(manifest.Location{File: s.File, Line: s.Line})
}
