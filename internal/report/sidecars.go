package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// markdownSidecarsBytes is the room for the sizes of sidecars. A run with a base has half, as its changes need the rest.
const markdownSidecarsBytes = 4_000

func sidecarHeader() []string {
	return []string{"workload", "container", "injector", "requests", "limits"}
}

func sidecarRow(r *finding.Report, s finding.Sidecar) []string {
	container := s.Container
	if s.Init {
		container += " (init)"
	}
	injector := s.Injector
	switch {
	case s.SidecarSet != "":
		injector = s.SizedBy()
	case s.Assumed:
		injector += " (size assumed)"
	}
	return []string{
		inTarget(r, s.Target, s.Workload), container, injector,
		sidecarAmounts(s.Requests, "requests.", s.Unknown), sidecarAmounts(s.Limits, "limits.", s.Unknown),
	}
}

func sidecarAmounts(amounts finding.Amounts, prefix string, unknown []string) string {
	parts := []string{listAmounts(amounts, "", anyKey)}
	for _, key := range unknown {
		if name, found := strings.CutPrefix(key, prefix); found {
			parts = append(parts, name+" unknown")
		}
	}
	return cmp.Or(joinSet(", ", parts...), "unset")
}

// sidecarWorking returns a line for each amount of a sidecar that an expression gives. They are not yet escaped.
func sidecarWorking(s finding.Sidecar) []string {
	var lines []string
	for _, size := range (likeSidecars{&s}).computed() {
		lines = append(lines, size.key+" "+size.amount+": "+size.working)
	}
	return lines
}

// likeSidecars are one container of one SidecarSet, in the workloads where it has the same size.
type likeSidecars []*finding.Sidecar

// foldSidecars groups the sidecars whose sizes are news: those of the SidecarSets among the manifests, and after a
// comparison only those that are new or resized. The largest groups come first.
func foldSidecars(r *finding.Report) []likeSidecars {
	type identity struct{ target, workload, container string }
	changed := map[identity]bool{}
	if r.Comparison != nil {
		for _, c := range r.SidecarChanges {
			changed[identity{c.Target, c.Workload, c.Container}] = true
		}
	}
	var groups []likeSidecars
	position := map[string]int{}
	for i := range r.Sidecars {
		s := &r.Sidecars[i]
		isNews := r.Comparison == nil || changed[identity{s.Target, s.Workload, s.Container}]
		if s.SidecarSet == "" || s.FromSnapshot || !isNews {
			continue
		}
		key := likenessOf(s)
		if _, seen := position[key]; !seen {
			position[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[position[key]] = append(groups[position[key]], s)
	}
	slices.SortStableFunc(groups, func(a, b likeSidecars) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

// likenessOf returns all that like sidecars share. Their targets and aggregates may differ, as under a floor.
func likenessOf(s *finding.Sidecar) string {
	parts := append([]string{s.SidecarSet, s.Container, strconv.FormatBool(s.Init)}, s.Unknown...)
	for _, amounts := range []finding.Amounts{s.Requests, s.Limits} {
		for _, name := range slices.Sorted(maps.Keys(amounts)) {
			parts = append(parts, name, amounts[name])
		}
		parts = append(parts, "") // It parts the requests from the limits.
	}
	for _, step := range s.Working {
		parts = append(parts, step.Key, step.Mode, step.Expression, step.Result)
		if step.Unlimited != "" {
			parts = append(parts, "skipped")
		}
	}
	return strings.Join(parts, "\x00")
}

func (like likeSidecars) title() string {
	return like[0].Container + " of " + like[0].SizedBy()
}

func (like likeSidecars) workloads(r *finding.Report) string {
	labels := make([]string, len(like))
	for i, s := range like {
		labels[i] = inTarget(r, s.Target, s.Workload)
	}
	return names(labels, textSubrows)
}

// sidecarSize is one amount of a sidecar. The working is empty unless an expression gives it.
type sidecarSize struct{ key, amount, working string }

// sizes returns every amount: those that expressions give, and those that are fixed or come from defaults.
func (like likeSidecars) sizes() []sidecarSize {
	sizes := like.computed()
	add := func(prefix string, amounts finding.Amounts) {
		for name, amount := range amounts {
			if !slices.ContainsFunc(sizes, func(size sidecarSize) bool { return size.key == prefix+name }) {
				sizes = append(sizes, sidecarSize{key: prefix + name, amount: figure(name, amount)})
			}
		}
	}
	add("requests.", like[0].Requests)
	add("limits.", like[0].Limits)
	slices.SortFunc(sizes, compareSizes)
	return sizes
}

func compareSizes(a, b sidecarSize) int { return compareKeys(a.key, b.key) }

// computed returns the amounts that have an expression.
func (like likeSidecars) computed() []sidecarSize {
	var sizes []sidecarSize
	for i, step := range like[0].Working {
		amount := like[0].Amount(step.Key)
		size := sidecarSize{key: step.Key, amount: figure(step.Key, amount), working: like.working(i)}
		switch {
		case slices.Contains(like[0].Unknown, step.Key):
			size.amount = "unknown"
		case amount == "":
			size.amount = "unset"
		}
		sizes = append(sizes, size)
	}
	slices.SortFunc(sizes, compareSizes)
	return sizes
}

// working words one step of all the group: "cpu/2, with cpu = 500m (sum of app, log)".
func (like likeSidecars) working(index int) string {
	step := like[0].Working[index]
	_, variable, _ := strings.Cut(step.Key, ".")
	var containers, unlimited []string
	aggregates := map[string]bool{}
	sameTargets := true
	for _, s := range like {
		own := s.Working[index]
		containers = append(containers, own.Containers...)
		unlimited = append(unlimited, own.Unlimited)
		aggregates[own.Aggregate] = true
		sameTargets = sameTargets && slices.Equal(own.Containers, step.Containers)
	}
	targets := names(step.Containers, textRows)
	if !sameTargets {
		targets = "each pod's targets, among " + names(distinctSorted(containers), textSubrows)
	}
	if step.Unlimited != "" {
		return fmt.Sprintf("%s is skipped, since no %s limit is set on %s", step.Expression, variable, names(distinctSorted(unlimited), textSubrows))
	}
	aggregate := "unknown"
	if step.Aggregate != "" {
		aggregate = spanOf(step.Key, slices.Sorted(maps.Keys(aggregates)))
	}
	return fmt.Sprintf("%s, with %s = %s (%s of %s)", step.Expression, variable, aggregate, step.Mode, targets)
}

func distinctSorted(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

// spanOf returns "100m to 250m", or the one value that all the amounts have.
func spanOf(key string, amounts []string) string {
	least, most := slices.MinFunc(amounts, compareAmounts), slices.MaxFunc(amounts, compareAmounts)
	if compareAmounts(least, most) == 0 {
		return figure(key, least)
	}
	return figure(key, least) + " to " + figure(key, most)
}

// sidecarSizes writes the folded sizes, which -v replaces by sidecarTable.
func (t textWriter) sidecarSizes() {
	groups, rest := head(foldSidecars(t.report), textRows)
	if len(groups) == 0 {
		return
	}
	t.heading("Sidecars")
	for _, like := range groups {
		t.line("  ", sentence(like.title()+" in "+like.workloads(t.report)))
		var rows [][]cell
		for _, size := range like.sizes() {
			rows = append(rows, []cell{{text: size.key}, {text: size.amount, right: true}, {text: size.working}})
		}
		if len(rows) == 0 {
			t.line("    no requests or limits")
		}
		t.table("    ", rows)
	}
	t.omitted("  ", rest, "size", verboseTrail)
	t.line()
}

// sidecarTable writes a row for each sidecar, with its working below it.
func (t textWriter) sidecarTable() {
	r := t.report
	if len(r.Sidecars) == 0 {
		return
	}
	rows := [][]cell{cells(dim, sidecarHeader()...)}
	for _, s := range r.Sidecars {
		rows = append(rows, cells("", sidecarRow(r, s)...))
	}
	widths := fitColumns(rows)
	t.heading("Sidecars")
	t.row("  ", widths, rows[0])
	for i, s := range r.Sidecars {
		t.row("  ", widths, rows[i+1])
		for _, line := range sidecarWorking(s) {
			t.line("    ", t.paint(dim, sentence(line)))
		}
	}
	t.line()
}

func (m markdownWriter) sidecars() {
	r := clustersOf(m.report)
	budget := markdownSidecarsBytes
	if r.Comparison != nil {
		budget /= 2
	}
	groups, rest := head(foldSidecars(r), markdownRows)
	m.section("### Sidecars\n\n| Sidecar | In | Size |\n|---|---|---|\n", budget, len(groups), rest, "size", func(i int) string {
		var lines []string
		for _, size := range groups[i].sizes() {
			lines = append(lines, joinSet(": ", markdown(size.key)+" **"+markdown(size.amount)+"**", markdown(size.working)))
		}
		sizes := cmp.Or(strings.Join(lines, "<br>"), "no requests or limits")
		return fmt.Sprintf("| %s | %s | %s |\n", markdown(groups[i].title()), markdown(groups[i].workloads(r)), sizes)
	})
}
