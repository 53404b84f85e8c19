package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// maxCauses is how many contributors the sentence about a sum names.
const maxCauses = 3

// A change is one thing that moved since the base, as a sentence that is not yet escaped.
type change struct {
	text, target string
	tone         tone
	// sum is set if it is a namespace's figure that moved.
	sum *finding.SumChange
	// repeats says that the change before it has the same reason.
	repeats bool
	// isAside says that it is of a sum that no cluster has, or that was of other objects before.
	isAside bool
	// alike is set if changes that differ only in their subject may be told as one.
	alike *alike
	// isImplied says that another change tells it too, so that a short report can do without it.
	isImplied bool
	// isEcho says that it adds nothing to another change, and is for a full list only.
	isEcho bool
	// isWanted says that it is shown however minor it is.
	isWanted bool
	// retold is the end of the text, if that repeats why another change is not counted.
	retold string
	// also holds the movements of the keys that were folded into it.
	also []string
}

// minor says that c is an echo, or is of a key that nothing limits, and is an object count, one more figure that went out
// of sight, or aside.
func (c change) minor() bool {
	if c.isWanted {
		return false
	}
	return c.isEcho || c.sum != nil && c.sum.Limit == "" && c.sum.LimitBefore == "" &&
		(c.isAside || strings.HasPrefix(c.sum.Key, "count/") || c.repeats && vanished(c.sum))
}

// changesOf words all that moved but the findings: what is not counted, targets, quotas, sums, workloads, constraints and
// sidecars, each with the worst first.
func changesOf(r *finding.Report) []change {
	if r.Comparison == nil {
		return nil
	}
	var constraints []change
	for _, c := range r.ConstraintChanges {
		constraints = append(constraints, constraintChange(r, c))
	}
	slices.SortStableFunc(constraints, func(a, b change) int { return cmp.Compare(b.tone.rank(), a.tone.rank()) })
	changes := unknownChanges(r)
	if len(r.Regrouped) > 0 {
		text := "the clusters of Flux or Argo CD were found on only one side, so the sums are of other objects than before; if that is a baseline, write it again"
		changes = append(changes, change{text: text, tone: doubt})
	}
	for _, name := range r.RemovedTargets {
		changes = append(changes, change{text: "target " + short(name) + " is no longer audited; nothing in it counts as saved or fixed", tone: doubt})
	}
	changes = append(changes, removedLimits(r)...)
	changes = append(changes, uncheckedChanges(r)...)
	sums := sumChanges(r)
	return slices.Concat(changes, sums, workloadChanges(r, sums), constraints, sidecarChanges(r))
}

// pickChanges returns at most limit of the changes, in their order, and how many it left out. It drops the harmless
// first. What many targets share is one change.
func pickChanges(changes []change, limit int) ([]change, int) {
	changes = sharedChanges(joinAlike(changes))
	room := map[bool]int{}
	for _, c := range changes {
		if c.tone.rank() >= doubt.rank() && !c.minor() {
			room[true]++
		}
	}
	room[true] = min(room[true], limit)
	room[false] = limit - room[true]
	var picked []change
	for _, c := range changes {
		if pressing := c.tone.rank() >= doubt.rank(); room[pressing] > 0 && !c.minor() {
			room[pressing]--
			picked = append(picked, c)
		}
	}
	return picked, len(changes) - len(picked)
}

func sumTone(c *finding.SumChange) tone {
	moved := compareAmounts(c.After, c.Before)
	tightened := c.LimitBefore == "" || compareAmounts(c.Limit, c.LimitBefore) < 0
	switch {
	case c.Limit != "" && compareAmounts(c.After, c.Limit) > 0:
		if (moved > 0 || tightened) && c.Figure != finding.FigureCeiling {
			return bad
		}
		return doubt
	case c.Incomplete && (moved < 0 || !c.IncompleteBefore):
		return doubt
	case moved < 0:
		return good
	}
	return neutral
}

// placeOf returns the namespace whose sum moved, or the node pool, or the cluster quota as asNamespace names it.
func placeOf(c *finding.SumChange) place {
	if c.ClusterQuota != "" {
		return place{c.Target, clusterQuotaName(c.ClusterQuota)}
	}
	if c.NodePool != "" {
		return place{c.Target, nodePoolName(c.NodePool)}
	}
	return place{c.Target, c.Namespace}
}

// rankSums keeps each namespace's changes together, and puts first what a reviewer must see.
func rankSums(changes []finding.SumChange) []*finding.SumChange {
	ranked := make([]*finding.SumChange, len(changes))
	own := make(map[*finding.SumChange]urgency, len(changes))
	worst := map[place]urgency{}
	for i := range changes {
		c := &changes[i]
		u := urgency{tone: neutral, fullness: -1}
		if t := sumTone(c); t != good {
			u.tone = t
		}
		if c.Limit != "" {
			u.fullness = fullness(c.After, c.Limit)
		}
		ranked[i], own[c] = c, u
		if known, ok := worst[placeOf(c)]; !ok || u.before(known) < 0 {
			worst[placeOf(c)] = u
		}
	}
	slices.SortStableFunc(ranked, func(a, b *finding.SumChange) int {
		return cmp.Or(
			worst[placeOf(a)].before(worst[placeOf(b)]),
			cmp.Compare(a.Target, b.Target), cmp.Compare(placeOf(a).namespace, placeOf(b).namespace),
			cmp.Compare(own[b].tone.rank(), own[a].tone.rank()), cmp.Compare(a.Quota, b.Quota), cmp.Compare(a.Figure, b.Figure),
			own[a].before(own[b]), cmp.Compare(storageClassOf(a.Key), storageClassOf(b.Key)), compareKeys(a.Key, b.Key))
	})
	return ranked
}

// storageClassOf returns the class that a key is of, or "".
func storageClassOf(key string) string {
	if class, _, found := strings.Cut(key, ".storageclass.storage.k8s.io/"); found {
		return class
	}
	return ""
}

// movedSums returns a new list of all the figures that moved.
func movedSums(r *finding.Report) []finding.SumChange {
	return slices.Concat(r.Changes, r.CeilingChanges, r.Uncertain, r.LimitChanges, r.ScopedChanges, r.PoolChanges, r.ClusterQuotaChanges, r.NodePoolChanges)
}

func nameOfSum(c *finding.SumChange) string {
	switch {
	case c.Pool:
		return "the pool of " + c.Namespace
	case c.Quota != "":
		return c.Namespace + ", quota " + c.Quota
	}
	return placeOf(c).namespace
}

func sumChanges(r *finding.Report) []change {
	rows := rowsByPlace(r)
	for _, n := range clusterQuotasAsNamespaces(r) {
		rows[place{n.Target, n.Namespace}] = n.Reservation
	}
	var changes []change
	unlimited := map[place]bool{}
	for _, limit := range r.RemovedLimits {
		unlimited[place{limit.Target, limit.Namespace}] = true
	}
	unknown := uncountedSubjects(r)
	var previous string
	for _, c := range rankSums(withoutEchoes(movedSums(r))) {
		name := inTarget(r, c.Target, nameOfSum(c))
		text := name + ": " + joinSet(" of ", string(c.Figure), c.Key) + " " + movement(c)
		// One edit moves several keys. Its reason is given once.
		row := rows[placeOf(c)]
		why := reason(c, row)
		repeats := name+why == previous
		if !repeats {
			text, previous = text+why, name+why
		}
		isAside := r.IsUndeployed(c.Target) || slices.Contains(r.Regrouped, c.Target)
		var retold string
		if row != nil && len(row.Incomplete) > 0 && unknown[[2]string{c.Target, row.Incomplete[0].Subject()}] {
			retold = firstGap(row)
		}
		lostItsQuota := c.Before == c.After && unlimited[placeOf(c)]
		isBareCount := retold != "" && len(c.Causes) == 0 && !vanished(c)
		changes = append(changes, change{
			text: text, retold: retold, target: c.Target, tone: sumTone(c), sum: c, repeats: repeats, isAside: isAside,
			isImplied: c.Limit == "" && (lostItsQuota || isBareCount || storageClassOf(c.Key) != ""),
		})
	}
	return changes
}

// withoutEchoes drops a change of count/pods that nothing limits and that only repeats the change of pods.
func withoutEchoes(changes []finding.SumChange) []finding.SumChange {
	move := func(c finding.SumChange) [5]string {
		return [5]string{c.Target, c.Namespace, string(c.Figure), c.Before, c.After}
	}
	ofPods := map[[5]string]bool{}
	for _, c := range changes {
		if c.Key == "pods" {
			ofPods[move(c)] = true
		}
	}
	return slices.DeleteFunc(changes, func(c finding.SumChange) bool {
		return c.Key == "count/pods" && c.Limit == "" && c.LimitBefore == "" && ofPods[move(c)]
	})
}

// vanished says that a sum fell to a lower bound, which is no saving.
func vanished(c *finding.SumChange) bool {
	return c.Incomplete && compareAmounts(c.After, c.Before) < 0
}

// figuresOf returns a sum before and after, as the tables write it, unless rounding would hide that it moved.
func figuresOf(c *finding.SumChange) (before, after string) {
	limit := cmp.Or(c.Limit, c.LimitBefore)
	before = figureUnder(limit, c.Key, c.Before)
	after = figureUnder(limit, c.Key, c.After)
	if before == after {
		return c.Before, c.After
	}
	return before, after
}

// movement returns "6200m -> 9500m of 8 (78% -> 119%)".
func movement(c *finding.SumChange) string {
	before, after := figuresOf(c)
	before = atLeast(c.IncompleteBefore) + before
	after = atLeast(c.Incomplete) + after
	if vanished(c) {
		if rough(c.After) == 0 {
			return before + " -> unknown"
		}
		after = "unknown, " + after
	}
	if c.LimitBefore != "" && (c.Limit == "" || compareAmounts(c.Limit, c.LimitBefore) != 0) {
		before += " of " + c.LimitBefore
	}
	if c.Limit == "" {
		return before + " -> " + after
	}
	text := before + " -> " + after + " of " + c.Limit
	was, is := percent(c.Before, cmp.Or(c.LimitBefore, c.Limit)), percent(c.After, c.Limit)
	if was == "" || is == "" {
		return text
	}
	return text + " (" + was + " -> " + atLeast(c.Incomplete) + is + ")"
}

// causesOf returns those that can be trusted.
func causesOf(c *finding.SumChange) []finding.Cause {
	if c.Incomplete && !c.IncompleteBefore && c.Why != finding.Refused { // what seems to have shrunk may be what could not be read
		return slices.DeleteFunc(slices.Clone(c.Causes), func(cause finding.Cause) bool { return compareAmounts(cause.After, cause.Before) < 0 })
	}
	return c.Causes
}

// reason returns the rest of the sentence that movement begins.
func reason(c *finding.SumChange, row *finding.Reservation) string {
	causes, rest := head(causesOf(c), maxCauses)
	var parts []string
	for _, cause := range causes {
		parts = append(parts, cmp.Or(cause.Message,
			cause.Resource+" went from "+cause.Before+" to "+cause.After))
	}
	if rest > 0 {
		parts = append(parts, "and "+more(rest, "object")+" changed")
	}
	var text string
	if len(parts) > 0 {
		text = ", because " + strings.Join(parts, "; ")
	}
	if !vanished(c) && (!c.Incomplete || c.IncompleteBefore) {
		return text
	}
	switch {
	case c.NodePool != "":
		return text + "; not every workload is placed"
	case c.Why == finding.Refused:
		return text + "; the cluster will refuse that update, so it is no saving"
	case c.Why == finding.NoLongerAudited:
		return text + "; part of it is no longer audited"
	case c.Why != "" && (row == nil || row.Complete || c.HasOnlyOldGaps):
		return text + "; part of it came from something that can no longer be evaluated"
	}
	text += "; the sum is incomplete"
	// A gap that the base had too is no news.
	if row == nil || len(row.Incomplete) == 0 || c.IncompleteBefore && c.Why == "" {
		return text
	}
	return text + firstGap(row)
}

// firstGap follows "the sum is incomplete".
func firstGap(row *finding.Reservation) string {
	text := ": " + joinSet(", at ", gapText(row.Incomplete[0]), fileLine(row.Incomplete[0].Location))
	if rest := len(row.Incomplete) - 1; rest > 0 {
		text += " (and " + more(rest, "reason") + ")"
	}
	return text
}

func sidecarChanges(r *finding.Report) []change {
	named := map[[2]string]bool{}
	for _, w := range r.WorkloadChanges {
		named[[2]string{w.Target, w.Resource}] = true
	}
	var changes []change
	for _, c := range r.SidecarChanges {
		what := ": sidecar " + c.Container + " " + resizing(c)
		changes = append(changes, change{
			text: inTarget(r, c.Target, c.Workload) + what, target: c.Target, tone: neutral, isImplied: named[[2]string{c.Target, c.Workload}],
			alike: &alike{lead: inTarget(r, c.Target, ""), subject: c.Workload, predicate: what},
		})
	}
	return changes
}

func resizing(c finding.SidecarChange) string {
	switch {
	case c.After == nil:
		return "is no longer injected"
	case c.Before == nil:
		return "is now injected, with " + sizeText(*c.After)
	}
	return strings.Join(slices.Concat(
		resized("requests.", c.Before.Requests, c.After.Requests),
		resized("limits.", c.Before.Limits, c.After.Limits)), ", ")
}

func sizeText(size finding.Size) string {
	return "requests " + cmp.Or(listAmounts(size.Requests, "", anyKey), "unset") +
		"; limits " + cmp.Or(listAmounts(size.Limits, "", anyKey), "unset")
}

func resized(prefix string, before, after finding.Amounts) []string {
	keys := slices.Concat(keysOf(before, anyKey), keysOf(after, anyKey))
	slices.SortFunc(keys, compareKeys)
	var parts []string
	for _, key := range slices.Compact(keys) {
		if before[key] != after[key] {
			parts = append(parts, prefix+key+" "+cmp.Or(before[key], "unset")+" -> "+cmp.Or(after[key], "unset"))
		}
	}
	return parts
}

func constraintChange(r *finding.Report, c finding.ConstraintChange) change {
	result := func(c *finding.Constraint) string {
		if c == nil {
			return "absent"
		}
		return fmt.Sprintf("%s (%s, expected %s)", c.Status, cmp.Or(c.Actual, "no reading"), c.Expected)
	}
	name := joinSet(" of ", "constraint "+c.Name, cmp.Or(c.After, c.Before).Document)
	text := fmt.Sprintf("%s: %s -> %s", inTarget(r, c.Target, name), result(c.Before), result(c.After))
	if c.After == nil {
		return change{text: text, target: c.Target, tone: neutral}
	}
	return change{text: text, target: c.Target, tone: statusTone(c.After.Status)}
}

func statusTone(status string) tone {
	switch status {
	case "pass":
		return good
	case "fail":
		return bad
	}
	return doubt
}
