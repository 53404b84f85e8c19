// Package usage arranges the sums of an audit as the table of audit usage: by namespace, or by a label.
package usage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Options say what is added up, and by what.
type Options struct {
	Figure finding.Figure
	// GroupBy is a label, or empty for a row for each namespace.
	GroupBy string
}

// Target is what one cluster reserves, under every key.
type Target struct {
	name string
	// rows are in the table's order.
	rows []*row
	// uncounted are the gaps that no row shows.
	uncounted []manifest.Gap
	pools     []finding.NodePool
	grouped   bool
}

type row struct {
	name string
	sums sums
	gaps []manifest.Gap
}

// Sum adds up the report on one target, which must still have its objects.
func Sum(r *finding.Report, charges []finding.Charge, opts Options) Target {
	t := Target{name: r.Targets[0], pools: r.NodePools, grouped: opts.GroupBy != ""}
	if t.grouped {
		t.rows = byLabel(r, charges, opts)
	} else {
		t.rows = byNamespace(r, opts.Figure)
	}
	slices.SortFunc(t.rows, func(a, b *row) int {
		cpu := b.sums[requestsCPU]
		return cmp.Or(cpu.Cmp(a.sums[requestsCPU]), strings.Compare(a.name, b.name))
	})
	for _, uncounted := range r.Uncounted {
		t.uncounted = append(t.uncounted, uncounted.Gap)
	}
	return t
}

func byNamespace(r *finding.Report, figure finding.Figure) []*row {
	var rows []*row
	for i := range r.Reservations {
		namespace := &r.Reservations[i]
		rows = append(rows, &row{name: namespace.Namespace, sums: figureOf(namespace, figure), gaps: namespace.Incomplete})
	}
	return rows
}

func figureOf(namespace *finding.Reservation, figure finding.Figure) sums {
	switch figure {
	case finding.FigureCeiling:
		return sumsOf(namespace.Ceiling)
	case finding.FigurePeak:
		return sumsOf(namespace.Peak)
	default:
		return sumsOf(namespace.Total)
	}
}

// Table returns the targets' sums under the keys.
func Table(targets []Target, keys []string, opts Options) *finding.UsageTable {
	table := &finding.UsageTable{Version: finding.FormatVersion, Figure: opts.Figure, GroupBy: opts.GroupBy, Keys: keys}
	for _, t := range targets {
		table.Targets = append(table.Targets, t.under(keys))
	}
	return table
}

func (t Target) under(keys []string) finding.TargetUsage {
	result := finding.TargetUsage{
		Target: t.name, Complete: len(t.uncounted) == 0, Incomplete: t.uncounted, Rows: []finding.UsageRow{}, Nodes: capacity(t.pools, keys),
	}
	total := sums{}
	for _, r := range t.rows {
		complete := len(r.gaps) == 0
		// Every namespace gives a few object counts to its group, which alone are no reason to list that.
		if t.grouped && complete && !slices.ContainsFunc(keys, r.sums.uses) {
			continue
		}
		total.add(r.sums)
		result.Complete = result.Complete && complete
		result.Rows = append(result.Rows, finding.UsageRow{Name: r.name, Complete: complete, Amounts: r.sums.under(keys), Incomplete: r.gaps})
	}
	result.Total = total.under(keys)
	return result
}

// KeysInUse returns the keys under which some target reserves something, sorted.
func KeysInUse(targets []Target) []string {
	used := map[string]bool{}
	for _, t := range targets {
		for _, r := range t.rows {
			for key := range r.sums {
				if r.sums.uses(key) {
					used[key] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(used))
}
