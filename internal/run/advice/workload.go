package advice

import (
	"cmp"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A workload is the one that advice is about.
type workload struct {
	*adviser
	finding.Contributor
	object *manifest.Object
	figure finding.Figure
	// was is zero unless the base had it.
	was finding.Contributor
	// limits are all that it is charged to.
	limits []limit
	// grown and covers are its growth and its size.
	grown, covers float64
	// prices holds those that were asked for. It is nil if none may be.
	prices map[manifest.Value]*finding.Price
}

// price returns what the workload would be charged if it were another value.
func (w *workload) price(value manifest.Value) (finding.Price, bool) {
	if _, isKnown := w.prices[value]; !isKnown {
		w.prices[value] = nil
		if price, isPriced := w.Pricer(w.object, value); isPriced {
			w.prices[value] = &price
		}
	}
	return *cmp.Or(w.prices[value], &finding.Price{}), w.prices[value] != nil
}

// rank returns the workloads that are charged to all the keys that are over: first those that the change made grow, the
// most first, and then the others by size.
func (a *adviser) rank(s *sum, over []limit) []*workload {
	if len(over) == 0 {
		return nil
	}
	var candidates []*workload
	for _, namespace := range a.namespacesOf(s) {
		candidates = append(candidates, a.workloadsIn(namespace, s.figure)...)
	}
	candidates = slices.DeleteFunc(candidates, func(w *workload) bool {
		return slices.ContainsFunc(over, func(l limit) bool { return !w.isChargedTo(l) })
	})
	for _, w := range candidates {
		w.grown = w.growth(over)
		w.covers = w.size(over)
	}
	slices.SortStableFunc(candidates, func(x, y *workload) int {
		return cmp.Or(cmp.Compare(y.grown, x.grown), cmp.Compare(y.covers, x.covers))
	})
	return candidates
}

// findLimits must be called before the workload is resized.
func (w *workload) findLimits() {
	w.limits = slices.DeleteFunc(w.limitsOn(w.object.Namespace, w.figure), func(l limit) bool { return !w.isChargedTo(l) })
}

func (a *adviser) namespacesOf(s *sum) []string {
	if i := slices.IndexFunc(a.clusterQuotas, func(row finding.ClusterQuota) bool { return row.Name == s.clusterQuota }); i >= 0 {
		return a.clusterQuotas[i].Namespaces
	}
	return []string{s.namespace}
}

// limitsOn returns the limits of a namespace's own quotas, and of the cluster quotas that select it.
func (a *adviser) limitsOn(namespace string, figure finding.Figure) []limit {
	names := []sumName{{figure: figure, namespace: namespace}}
	for _, row := range a.clusterQuotas {
		if slices.Contains(row.Namespaces, namespace) {
			names = append(names, sumName{figure: figure, clusterQuota: row.Name})
		}
	}
	var limits []limit
	for _, name := range names {
		limits = append(limits, a.limitsOf(cmp.Or(a.byName[name], &sum{sumName: name}))...)
	}
	return limits
}

// workloadsIn returns those of a namespace that the user wrote.
func (a *adviser) workloadsIn(namespace string, figure finding.Figure) []*workload {
	earlier := contributors(a.earlier[namespace])
	var workloads []*workload
	for _, c := range cmp.Or(a.rows[namespace], &finding.Reservation{}).Contributors {
		if o := a.objects[c.Resource]; o != nil && !o.Snapshot && podsOf(c, figure) > 0 {
			workloads = append(workloads, &workload{adviser: a, Contributor: c, object: o, figure: figure, was: earlier[c.Resource]})
		}
	}
	return workloads
}

// contributors returns those of a row, which may be nil, by their labels.
func contributors(row *finding.Reservation) map[string]finding.Contributor {
	byLabel := map[string]finding.Contributor{}
	for _, c := range cmp.Or(row, &finding.Reservation{}).Contributors {
		byLabel[c.Resource] = c
	}
	return byLabel
}

func podsOf(c finding.Contributor, figure finding.Figure) int64 {
	switch {
	case c.Pods == nil:
		return 0
	case figure == finding.FigureCeiling:
		return c.Pods.Ceiling
	case figure == finding.FigurePeak:
		return c.Pods.Peak
	}
	return c.Pods.Total
}

func (w *workload) pods() int64 { return podsOf(w.Contributor, w.figure) }

// charge is what a number of pods are charged under one key. A StatefulSet's claims grow with its pods, and are no part of one.
type charge struct {
	amount resource.Quantity
	pods   int64
}

func chargeOf(c finding.Contributor, key string) charge {
	if c.Pods != nil && c.Pods.Total > 0 {
		return charge{amount(c.Total[key]), c.Pods.Total}
	}
	return charge{amount(c.Pod[key]), 1}
}

func (c charge) times(pods int64) float64 {
	return c.amount.AsApproximateFloat64() / float64(c.pods) * float64(pods)
}

// isChargedTo knows of a scoped quota only the workloads that it lists.
func (w *workload) isChargedTo(l limit) bool {
	if chargeOf(w.Contributor, l.Key).times(1) == 0 {
		return false
	}
	listed := l.Rooms
	if l.isOver() {
		listed = slices.Concat(listed, l.overrun.Shares)
	}
	return !l.isScoped || slices.ContainsFunc(listed, func(share finding.Share) bool { return share.Resource == w.Resource })
}

// size is how many times the workload covers the excess, in the key where it covers least.
func (w *workload) size(over []limit) float64 {
	least := math.Inf(1)
	for _, l := range over {
		least = min(least, chargeOf(w.Contributor, l.Key).times(w.pods())/l.excess())
	}
	return least
}

// growth is how much of the excesses the change added with this workload.
func (w *workload) growth(over []limit) float64 {
	var growth float64
	for _, l := range over {
		added := chargeOf(w.Contributor, l.Key).times(w.pods()) - chargeOf(w.was, l.Key).times(podsOf(w.was, w.figure))
		if w.IsCompared && added > 0 {
			growth += added / l.excess()
		}
	}
	return growth
}

func (l limit) excess() float64 {
	excess := quantity.Sub(l.used, l.hard)
	return excess.AsApproximateFloat64()
}

// A resizing is the workload with another number of pods, or with pods of another size.
type resizing struct {
	pods int64
	finding.Price
}

// fits reports whether every sum is within its limit after a resizing and, if asked, whether every rollout still finishes.
func (w *workload) fits(r resizing, withRollouts bool) bool {
	for _, l := range w.limits {
		pod := amount(r.Pod[l.Key])
		used := quantity.Add(l.used, quantity.Mul(quantity.Sub(pod, amount(w.Pod[l.Key])), r.pods))
		if withRollouts {
			used = quantity.Add(used, quantity.Max(l.room(w.Resource), quantity.Mul(pod, r.Headroom)))
		}
		// Both sides are multiplied by the pods of the charge, which keeps them exact.
		c := chargeOf(w.Contributor, l.Key)
		if compare(quantity.Mul(quantity.Sub(used, l.hard), c.pods), quantity.Mul(c.amount, w.pods()-r.pods)) > 0 {
			return false
		}
	}
	return true
}

// advise returns the plans that lower the workload's replicas, and in words all the ways to make it fit.
func (w *workload) advise() (finding.Option, string) {
	option, replicas := w.lowerReplicas()
	switch requests := w.lowerRequests(); {
	case replicas != "" && requests != "":
		return option, "lower " + w.Resource + " to " + replicas + ", or its " + requests
	case replicas != "":
		return option, "lower " + w.Resource + " to " + replicas
	case requests != "":
		return option, "in " + w.Resource + ", lower " + requests
	}
	return option, ""
}

// largest returns the largest number from 1 to most that passes a test which all smaller ones pass too, or else 0. The
// answer is most often the guess or next to it, which then costs two or three tests.
func largest(most, guess int64, passes func(int64) bool) int64 {
	var low int64
	high := most + 1
	try := func(n int64) {
		switch {
		case n <= low || n >= high:
		case passes(n):
			low = n
		default:
			high = n
		}
	}
	try(max(guess, 1))
	for range 2 {
		if low > 0 {
			try(low + 1)
		} else {
			try(high - 1)
		}
	}
	for high-low > 1 {
		try(low + (high-low)/2)
	}
	return low
}
