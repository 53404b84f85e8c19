package formula

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Table returns the table of a chosen formula, without rows.
func (f Formula) Table() *finding.FormulaTable {
	return &finding.FormulaTable{
		Expression: f.Expression, Key: f.Key, SidecarSet: f.SidecarSet, Container: f.Container,
		Workloads: []finding.FormulaWorkload{}, Namespaces: []finding.FormulaNamespace{},
	}
}

// Tabulate adds to a table the rows of one cluster, from its audits before and after the edit.
func (e Edit) Tabulate(table *finding.FormulaTable, before, after *finding.Report) {
	if table.Replaces == "" {
		table.Replaces = e.was.expression(e.formula.Key)
		if concealer := manifest.Concealer(e.was.set); concealer != nil {
			table.Replaces = concealer.Replace(table.Replaces)
		}
	}
	table.WasFixed = table.WasFixed || e.was.isFixed()
	was, is := e.sideOf(before), e.sideOf(after)
	target := after.Targets[0]
	// A SidecarSet that the edit makes invalid injects nothing, which is no saving.
	lostIn := map[string]bool{}
	for _, workload := range concerned(was, is) {
		if len(is.sidecars[workload]) == 0 {
			lostIn[was.namespaceOf[workload]] = true
		}
		for _, row := range e.rowsOf(workload, was, is) {
			row.Target = target
			table.Workloads = append(table.Workloads, row)
		}
	}
	for i := range after.Reservations {
		row := e.namespaceRow(was.namespaces[after.Reservations[i].Namespace], &after.Reservations[i])
		if lostIn[row.Namespace] && !row.Incomplete {
			row.Incomplete = true
			row.Reasons = []string{"the SidecarSet is no longer injected"}
		}
		if row.Incomplete || row.Before != "0" || row.After != "0" {
			table.Namespaces = append(table.Namespaces, row)
		}
	}
}

// side is one audit, indexed by workload and by namespace.
type side struct {
	// sidecars holds only the edited container.
	sidecars    map[string][]*finding.Sidecar
	pods        map[string]int64
	gaps        map[string][]string
	namespaceOf map[string]string
	namespaces  map[string]*finding.Reservation
}

func (e Edit) sideOf(r *finding.Report) side {
	s := side{
		sidecars: map[string][]*finding.Sidecar{}, pods: map[string]int64{}, gaps: map[string][]string{},
		namespaceOf: map[string]string{}, namespaces: map[string]*finding.Reservation{},
	}
	for i := range r.Sidecars {
		if row := &r.Sidecars[i]; e.injects(row.SidecarSet, row.Container) {
			s.sidecars[row.Workload] = append(s.sidecars[row.Workload], row)
		}
	}
	for i := range r.Reservations {
		row := &r.Reservations[i]
		s.namespaces[row.Namespace] = row
		for _, c := range row.Contributors {
			s.namespaceOf[c.Resource] = row.Namespace
			if c.Pods != nil {
				s.pods[c.Resource] = c.Pods.Total
			}
		}
		for _, gap := range row.Incomplete {
			s.gaps[gap.Resource] = append(s.gaps[gap.Resource], gap.Reason)
		}
	}
	return s
}

// isUnsized reports whether the webhook refuses a workload's pods, and so gives them no sidecar at all.
func (s side) isUnsized(workload string) bool {
	return slices.Contains(s.gaps[workload], "sidecar-not-sized")
}

// concerned returns the workloads that have the sidecar on either side, or that the edit leaves unsized.
func concerned(was, is side) []string {
	workloads := slices.Concat(slices.Collect(maps.Keys(was.sidecars)), slices.Collect(maps.Keys(is.sidecars)))
	for workload := range is.gaps {
		if is.isUnsized(workload) && !was.isUnsized(workload) {
			workloads = append(workloads, workload)
		}
	}
	slices.SortFunc(workloads, finding.CompareLabels)
	return slices.Compact(workloads)
}

func (e Edit) rowsOf(workload string, was, is side) []finding.FormulaWorkload {
	key := e.formula.Key
	row := finding.FormulaWorkload{Workload: workload, Before: finding.SizeNone, After: finding.SizeUnknown}
	if pods, counted := is.pods[workload]; counted && (pods > 0 || is.gaps[workload] == nil) {
		row.Pods = &pods
	}
	// The two copies of a hot upgrade are of one size.
	if earlier := was.sidecars[workload]; len(earlier) > 0 {
		row.Before = sizeOf(earlier[0], key)
	} else if was.isUnsized(workload) {
		row.Before = finding.SizeUnknown
	}
	if len(is.sidecars[workload]) == 0 {
		return []finding.FormulaWorkload{row}
	}
	var rows []finding.FormulaWorkload
	for _, sidecar := range is.sidecars[workload] {
		if !e.formula.Add {
			row.Container = sidecar.Container
		}
		row.After = sizeOf(sidecar, key)
		if i := slices.IndexFunc(sidecar.Working, func(w finding.SidecarWorking) bool { return w.Key == key }); i >= 0 {
			row.Working = &sidecar.Working[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func sizeOf(s *finding.Sidecar, key string) string {
	if slices.Contains(s.Unknown, key) {
		return finding.SizeUnknown
	}
	return cmp.Or(s.Amount(key), finding.SizeUnset)
}

// namespaceRow takes a nil was for a namespace that only the edit gives a row.
func (e Edit) namespaceRow(was, is *finding.Reservation) finding.FormulaNamespace {
	key := e.formula.Key
	row := finding.FormulaNamespace{
		Target: is.Target, Namespace: is.Namespace, Before: "0", After: cmp.Or(is.Total[key], "0"), Incomplete: !is.Complete,
	}
	if was != nil {
		row.Before = cmp.Or(was.Total[key], "0")
		row.IncompleteBefore = !was.Complete
	}
	for _, gap := range is.Incomplete {
		row.Reasons = append(row.Reasons, cmp.Or(gap.Message, gap.Reason))
	}
	for _, quota := range is.Quotas {
		for _, usage := range quota.Usage {
			if usage.Key == key {
				row.Quotas = append(row.Quotas, finding.FormulaQuota{Name: quota.Name, Used: usage.Total, Hard: usage.Hard})
			}
		}
	}
	return row
}

// Consequences returns the errors and warnings that the edit adds or changes, and the errors of the edited SidecarSet,
// which may be why it injects nothing.
func (e Edit) Consequences(before, after *finding.Report) []finding.Finding {
	type identity struct{ id, message string }
	had := make(map[identity]bool, len(before.Findings))
	for i := range before.Findings {
		had[identity{before.Findings[i].ID, before.Findings[i].Message}] = true
	}
	return slices.DeleteFunc(slices.Clone(after.Findings), func(f finding.Finding) bool {
		isOfSet := f.Resource != nil && f.Resource.Kind == "SidecarSet" && f.Resource.Name == e.formula.SidecarSet
		return had[identity{f.ID, f.Message}] && (!isOfSet || !IsSidecarError(f))
	})
}

// IsSidecarError reports whether a finding is an error in a SidecarSet, or in a pod for its sidecars.
func IsSidecarError(f finding.Finding) bool {
	return f.Level == finding.Error && strings.HasPrefix(f.Rule, "sidecar/")
}
