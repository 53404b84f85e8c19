package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

func (p *pair) sums() {
	edited := map[string]bool{}
	for _, u := range p.out.UnknownChanges {
		edited[u.Resource] = edited[u.Resource] || u.Target == p.target
	}
	for _, name := range keysOf(p.before.namespaces, p.after.namespaces) {
		was, is := p.before.namespace(name), p.after.namespace(name)
		alone := !isShared(p.before.pool(name)) && !isShared(p.after.pool(name))
		hasNews := newsFirst(was, is, edited)
		moves := sync.OnceValue(func() []move { return movesOf(was, is) })
		for _, key := range keysOf(keysOfRow(was), keysOfRow(is)) {
			change := finding.SumChange{
				Target: p.target, Namespace: name, Key: key,
				Before: cmp.Or(was.Total[key], "0"), After: cmp.Or(is.Total[key], "0"),
				LimitBefore: p.before.limit(name, key, alone), Limit: p.after.limit(name, key, alone),
				IncompleteBefore: !was.Complete, Incomplete: !is.Complete, HasOnlyOldGaps: !is.Complete && !hasNews,
			}
			p.ceiling(change, was, is, moves)
			switch direction := order(change.After, change.Before); {
			case direction < 0 && p.lostSight(name):
				change.Incomplete = true
				change.Why = p.whyObscured(name)
				p.out.Uncertain = append(p.out.Uncertain, change)
			case direction != 0:
				change.Causes = ranked(p.causes(name, key, moves()))
				p.file(change, &p.out.Changes)
			case isNewsOfLimit(change) && !p.lostSight(name):
				p.out.LimitChanges = append(p.out.LimitChanges, change)
			}
		}
		p.scopedQuotas(was, is, moves)
	}
}

// noteLiveUse writes into each quota's row the overruns that only the cluster's own count shows.
func (p *pair) noteLiveUse() {
	for _, f := range p.after.all() {
		if f.Rule != finding.RuleExceededInCluster || f.Overrun == nil || f.Resource == nil {
			continue
		}
		for _, quota := range p.after.namespace(f.Overrun.Namespace).Quotas {
			for i, use := range quota.Usage {
				if quota.Name == f.Resource.Name && use.Key == f.Overrun.Key && order(use.Hard, f.Overrun.Limit) == 0 {
					quota.Usage[i].InCluster = f.Overrun.Used
				}
			}
		}
	}
}

// keysOfRow returns a row's amounts under each key that its total or its ceiling has.
func keysOfRow(row *finding.Reservation) finding.Amounts {
	all := finding.Amounts{}
	maps.Copy(all, row.Ceiling)
	maps.Copy(all, row.Total)
	return all
}

// newsFirst reorders the reasons why a row is incomplete, since a report may have room for only the first: those whose
// subject was edited, the other new ones, and the old. It reports whether there are any but the old.
func newsFirst(was, is *finding.Reservation, edited map[string]bool) bool {
	known := knownGaps(was)
	var own, fresh, old []manifest.Gap
	for _, gap := range is.Incomplete {
		switch {
		case edited[gap.Subject()]:
			own = append(own, gap)
		case known(gap):
			old = append(old, gap)
		default:
			fresh = append(fresh, gap)
		}
	}
	if len(old) == len(is.Incomplete) {
		return false
	}
	is.Incomplete = slices.Concat(own, fresh, old)
	return true
}

// knownGaps returns a test of whether a row has a gap already.
func knownGaps(row *finding.Reservation) func(manifest.Gap) bool {
	known := map[[2]string]bool{}
	for _, gap := range row.Incomplete {
		known[[2]string{gap.Reason, gap.Resource}] = true
	}
	return func(gap manifest.Gap) bool { return known[[2]string{gap.Reason, gap.Resource}] }
}

// isNewsOfLimit reports whether a limit moved. That one comes or goes is no news for a key of which nothing is used.
func isNewsOfLimit(c finding.SumChange) bool {
	return limitMoved(c) && (c.After != "0" || c.Limit != "" && c.LimitBefore != "")
}

func limitMoved(c finding.SumChange) bool {
	return (c.Limit == "") != (c.LimitBefore == "") || order(c.Limit, c.LimitBefore) != 0
}

// limit returns the tightest limit that a namespace's total is held against: an unscoped quota's, or the budget
// of a pool in which it is alone.
func (s *side) limit(namespace, key string, alone bool) string {
	var limits []string
	for _, quota := range s.namespace(namespace).Quotas {
		if hard := hardOf(quota, key); hard != "" && len(quota.Scopes) == 0 {
			limits = append(limits, hard)
		}
	}
	if budget := s.pool(namespace).Budget[key]; budget != "" && alone {
		limits = append(limits, budget)
	}
	if len(limits) == 0 {
		return ""
	}
	return slices.MinFunc(limits, order)
}

func hardOf(quota finding.Quota, key string) string {
	if i := slices.IndexFunc(quota.Usage, func(u finding.Usage) bool { return u.Key == key }); i >= 0 {
		return quota.Usage[i].Hard
	}
	return ""
}

// move is one contributor before and after. On a side where it does not exist, its Resource is empty.
type move struct{ was, is finding.Contributor }

func (m move) resource() string { return cmp.Or(m.is.Resource, m.was.Resource) }

func movesOf(was, is *finding.Reservation) []move {
	type identity struct {
		resource string
		declared bool
	}
	moves := make([]move, 0, len(is.Contributors))
	waiting := map[identity][]int{}
	for i, c := range is.Contributors {
		id := identity{c.Resource, c.Declared}
		moves, waiting[id] = append(moves, move{is: c}), append(waiting[id], i)
	}
	for _, c := range was.Contributors {
		if id := (identity{c.Resource, c.Declared}); len(waiting[id]) > 0 {
			moves[waiting[id][0]].was, waiting[id] = c, waiting[id][1:]
		} else {
			moves = append(moves, move{was: c})
		}
	}
	return moves
}

// causes words the moves that touch a key. Objects of the given namespace are named without it.
func (p *pair) causes(namespace, key string, moves []move) []finding.Cause {
	var causes []finding.Cause
	for _, m := range moves {
		if before, after := cmp.Or(m.was.Total[key], "0"), cmp.Or(m.is.Total[key], "0"); order(before, after) != 0 {
			message := withoutNamespace(m.resource(), namespace) + " " + p.describe(m, key)
			causes = append(causes, finding.Cause{Resource: m.resource(), Before: before, After: after, Message: message})
		}
	}
	return causes
}

func withoutNamespace(label, namespace string) string {
	return strings.Replace(label, "/"+namespace+"/", "/", 1)
}

// ranked puts the largest move first.
func ranked(causes []finding.Cause) []finding.Cause {
	by := make(map[finding.Cause]float64, len(causes))
	for _, c := range causes {
		by[c] = math.Abs(size(c.After) - size(c.Before))
	}
	slices.SortFunc(causes, func(a, b finding.Cause) int {
		return cmp.Or(cmp.Compare(by[b], by[a]), cmp.Compare(a.Message, b.Message))
	})
	return causes
}

// describe says what happened to a contributor, in words that follow its name.
func (p *pair) describe(m move, key string) string {
	was, is := m.was, m.is
	switch {
	case is.Resource == "" && (len(p.after.labelled(was.Resource)) > 0 || p.before.isHiddenOn(p.after, was.Resource)):
		return "no longer counts"
	case is.Resource == "":
		return "was removed"
	case was.Resource == "":
		verb := "was added with "
		if len(p.before.labelled(is.Resource)) > 0 || p.after.isHiddenOn(p.before, is.Resource) {
			verb = "now counts with "
		}
		if is.Pods == nil {
			return verb + is.Total[key]
		}
		return verb + podCount(is, is.Pods.Total) + p.eachWith(is, key)
	}
	var parts []string
	if was.Pods != nil && is.Pods != nil {
		if was.Pods.Total != is.Pods.Total {
			parts = append(parts, fmt.Sprintf("went from %d to %s", was.Pods.Total, podCount(is, is.Pods.Total)))
		}
		if before, after := ownCharge(was, key), ownCharge(is, key); order(before, after) != 0 {
			parts = append(parts, fmt.Sprintf("went from %s to %s per pod", before, after))
		}
		sidecars := p.describeSidecars(is.Resource, key)
		if len(sidecars) == 0 && len(parts) > 0 {
			parts[len(parts)-1] += p.eachWith(is, key)
		}
		parts = append(parts, sidecars...)
	}
	if len(parts) == 0 {
		return fmt.Sprintf("went from %s to %s", cmp.Or(was.Total[key], "0"), cmp.Or(is.Total[key], "0"))
	}
	return strings.ReplaceAll(strings.Join(parts, " and "), " and went from ", " and from ")
}

// podCount returns "3 replicas", or "3 pods" for a kind that has none.
func podCount(c finding.Contributor, n int64) string {
	word := "replica"
	if kind, _, _ := strings.Cut(c.Resource, "/"); strings.HasSuffix(kind, "Job") || strings.HasSuffix(kind, "DaemonSet") || kind == "Pod" {
		word = "pod"
	}
	if n != 1 {
		word += "s"
	}
	return fmt.Sprintf("%d %s", n, word)
}

// ownCharge is what one pod is charged without its sidecars.
func ownCharge(c finding.Contributor, key string) string {
	return quantity.Format(quantity.Sub(amount(c.Pod[key]), amount(c.Sidecars[key])))
}

// eachWith names the sidecars that add to a key, or returns "".
func (p *pair) eachWith(workload finding.Contributor, key string) string {
	var parts []string
	for _, row := range p.after.sidecars[workload.Resource] {
		if share := shareOf(row, key); order(share, "") != 0 {
			parts = append(parts, fmt.Sprintf("a %s %s sidecar", share, row.Container))
		}
	}
	switch {
	case len(parts) == 0:
		return ""
	case workload.Pods.Total == 1:
		return ", with " + strings.Join(parts, " and ")
	}
	return ", each with " + strings.Join(parts, " and ")
}

func (p *pair) describeSidecars(workload, key string) []string {
	var parts []string
	for _, s := range p.sidecarsOf(workload) {
		switch before, after := shareOf(s.was, key), shareOf(s.is, key); {
		case order(before, after) == 0:
		case s.was == nil:
			parts = append(parts, fmt.Sprintf("gained a %s %s sidecar", after, s.container))
		case s.is == nil:
			parts = append(parts, fmt.Sprintf("lost its %s %s sidecar", before, s.container))
		default:
			parts = append(parts, fmt.Sprintf("had its %s sidecar go from %s to %s", s.container, cmp.Or(before, "0"), cmp.Or(after, "0")))
		}
	}
	return parts
}

// shareOf returns what a sidecar, which may be nil, adds to a quota key.
func shareOf(row *finding.Sidecar, key string) string {
	switch section, name := splitKey(key); {
	case row == nil || section == "":
		return ""
	case section == "limits":
		return row.Limits[name]
	default:
		// A container that has only a limit requests as much.
		return cmp.Or(row.Requests[name], row.Limits[name])
	}
}

// splitKey turns requests.cpu into requests and cpu. A key that is neither a request nor a limit has no section.
func splitKey(key string) (section, name string) {
	if _, perClass, found := strings.Cut(key, ".storageclass.storage.k8s.io/"); found {
		key = perClass
	}
	if section, name, _ = strings.Cut(key, "."); section == "requests" || section == "limits" {
		return section, name
	}
	return "", key
}
