package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// The clusters of a fleet mostly hold the same. A summary says that once, so that it has room for what differs.

// fleetNamed is how many targets a shared line names. No line is shared by so few.
const fleetNamed = 3

// shared is an item that stands for those of several targets, or only for itself.
type shared[T any] struct {
	item    T
	targets []string
}

// share keeps the order of the items. Describe returns an item's target, and all else that is shown of it.
func share[T any](items []T, describe func(T) (target, content string)) []shared[T] {
	targets := map[string][]string{}
	contents := make([]string, len(items))
	all := make([]shared[T], len(items))
	for i, item := range items {
		target, content := describe(item)
		targets[content] = append(targets[content], target)
		contents[i] = content
		all[i] = shared[T]{item, []string{target}}
	}
	var kept []shared[T]
	for i, each := range all {
		switch alike := targets[contents[i]]; {
		case len(alike) <= fleetNamed:
			kept = append(kept, each)
		case alike[0] == each.targets[0]:
			kept = append(kept, shared[T]{each.item, alike})
		}
	}
	return kept
}

// target is what stands between the brackets.
func (s shared[T]) target() string { return names(s.targets, fleetNamed) }

// sharedChanges joins the changes to one namespace that are the same in many targets.
func sharedChanges(changes []change) []change {
	var runs [][]change
	for i, c := range changes {
		if i == 0 || c.sum == nil || changes[i-1].sum == nil || placeOf(c.sum) != placeOf(changes[i-1].sum) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], c)
	}
	withoutTarget := func(c change) (string, bool) { return strings.CutPrefix(c.text, "["+c.target+"] ") }
	var joined []change
	for _, run := range share(runs, func(run []change) (string, string) {
		var content strings.Builder
		for _, c := range run {
			text, _ := withoutTarget(c)
			fmt.Fprintln(&content, c.isAside, text, c.also)
		}
		return run[0].target, content.String()
	}) {
		for _, c := range run.item {
			if text, isNamed := withoutTarget(c); isNamed {
				c.text = "[" + run.target() + "] " + text
			}
			joined = append(joined, c)
		}
	}
	return joined
}

// sharedNamespaces joins the namespaces that read the same in many targets, unless all are to be listed.
func (t textWriter) sharedNamespaces(ranked []namespace) []shared[namespace] {
	return share(ranked, func(n namespace) (string, string) {
		if t.opts.Verbose {
			return n.Target, fmt.Sprintln(n.Target, n.Namespace)
		}
		content := []any{n.Namespace, reserves(n.Reservation), assumedSizes(n.Reservation)}
		for i := range n.Quotas {
			quota := &n.Quotas[i]
			content = append(content, n.quotaLabel(quota), fileLine(quota.Location))
			for _, g := range quotaGauges(n.Reservation, quota) {
				content = append(content, g.key, g.reading(), g.detail())
			}
		}
		for _, member := range n.members {
			content = append(content, reserves(member))
		}
		for _, gap := range n.Incomplete {
			content = append(content, gapText(gap), fileLine(gap.Location))
		}
		return n.Target, fmt.Sprintln(content...)
	})
}

func nameOfShared(r *finding.Report, n shared[namespace]) string {
	return short(inTarget(r, n.target(), n.item.Namespace))
}

// unshared returns each item once for each target that it stands for.
func unshared[T any](list []shared[T]) []T {
	var all []T
	for _, each := range list {
		all = append(all, slices.Repeat([]T{each.item}, len(each.targets))...)
	}
	return all
}
