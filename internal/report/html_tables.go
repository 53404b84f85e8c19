package report

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

type pageTable struct {
	ID, Title string
	Header    []string
	listing[pageRow]
}

// A pageRow has its Status, if it has one, before its Cells.
type pageRow struct {
	Targets, Status string
	Tone            tone
	Cells           []pageCell
}

// A pageCell repeats its column's name, for a screen that is too narrow for columns.
type pageCell struct{ Label, Text string }

// newPageTable takes from row each row without its cells, and the texts of those, which are fit to show.
func newPageTable[T any](id, title string, header []string, all []T, row func(T) (pageRow, []string)) pageTable {
	return pageTable{id, title, header, listOf(all, htmlRows, func(_ int, each T) pageRow {
		entry, texts := row(each)
		labels := header[len(header)-len(texts):]
		for i, text := range texts {
			entry.Cells = append(entry.Cells, pageCell{labels[i], text})
		}
		return entry
	})}
}

func pageTables(r *finding.Report) []pageTable {
	constraints := slices.Clone(r.Constraints)
	slices.SortStableFunc(constraints, func(a, b finding.Constraint) int { return statusTone(b.Status).rank() - statusTone(a.Status).rank() })
	tables := []pageTable{
		newPageTable("unplaced", unplacedTitle, unplacedHeader(), unplaced(r), func(row *finding.Placement) (pageRow, []string) {
			entry := pageRow{Targets: targetList(r, row.Target), Status: short(string(row.Status)), Tone: placementTone(row.Status)}
			return entry, shortAll(unplacedRow(r, row))
		}),
		pageSidecars(r),
		newPageTable("constraints", "Constraints", constraintHeader(), constraints, func(c finding.Constraint) (pageRow, []string) {
			return pageRow{Targets: targetList(r, c.Target), Status: short(c.Status), Tone: statusTone(c.Status)}, shortAll(constraintRow(r, c))
		}),
		newPageTable("skipped", "Skipped", []string{"file", "reason"}, r.Skipped, func(s manifest.Skip) (pageRow, []string) {
			return pageRow{}, shortAll([]string{skipPlace(s), s.Reason})
		}),
	}
	return slices.DeleteFunc(tables, func(t pageTable) bool { return t.Total == 0 })
}

// pageSidecars has a column for the working if any sidecar is sized by an expression.
func pageSidecars(r *finding.Report) pageTable {
	header := sidecarHeader()
	hasWorking := slices.ContainsFunc(r.Sidecars, func(s finding.Sidecar) bool { return len(s.Working) > 0 })
	if hasWorking {
		header = append(header, "working")
	}
	return newPageTable("sidecars", "Sidecars", header, r.Sidecars, func(s finding.Sidecar) (pageRow, []string) {
		texts := shortAll(sidecarRow(r, s))
		if hasWorking {
			for i := range texts {
				texts[i] = strings.ReplaceAll(texts[i], ", ", ",\n") // One amount a line leaves room for it.
			}
			texts = append(texts, prose(strings.Join(shortAll(sidecarWorking(s)), "\n")))
		}
		return pageRow{Targets: targetList(r, s.Target)}, texts
	})
}
