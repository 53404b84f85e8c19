package differential

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/scenario/scheduling"
)

// schedulerTrial holds the claims about one case against the scheduler.
type schedulerTrial struct {
	*scheduling.Case
	claims
	plane   *schedulerPlane
	shuffle *rand.Rand
	// residents are the foreign pods, and the pods of the DaemonSets that fit.
	residents []*corev1.Pod
	tally     schedulerTally
	unsound   []string
}

func (t *schedulerTrial) refute(format string, args ...any) {
	t.unsound = append(t.unsound, fmt.Sprintf(format, args...))
}

// run returns an error if the trial could not be held. What it finds is in t.unsound.
func (t *schedulerTrial) run() error {
	for _, step := range []func() error{t.seatResidents, t.tryProofsAlone, t.tryAllTogether, t.replayWitness} {
		if err := step(); err != nil || len(t.unsound) > 0 {
			return err
		}
	}
	return nil
}

// fitting returns the workloads of a class that are said to fit.
func (t *schedulerTrial) fitting(class scheduling.Class) []*scheduling.Workload {
	return slices.DeleteFunc(slices.Clone(t.Workloads), func(w *scheduling.Workload) bool {
		return w.Class() != class || t.rows[w].Status != finding.Fits
	})
}

// podsFor returns new pods for all that a workload needs on the full cluster.
func (t *schedulerTrial) podsFor(w *scheduling.Workload) []*corev1.Pod {
	var pods []*corev1.Pod
	if w.Class() != scheduling.Daemon {
		for range w.Pods() {
			pods = append(pods, w.Pod(1))
		}
		return pods
	}
	for _, node := range t.Nodes {
		if pod := w.DaemonPod(node.Node); pod != nil {
			pods = append(pods, pod)
		}
	}
	return pods
}

// seatResidents makes the full cluster. Each pod of a DaemonSet that fits must be bound, and preempt none.
func (t *schedulerTrial) seatResidents() error {
	// The last trial's nodes have the same names.
	if err := t.plane.arrange(nil, nil); err != nil {
		return err
	}
	for _, pod := range t.Foreign {
		t.residents = append(t.residents, pod.DeepCopy())
	}
	if err := t.plane.arrange(t.Nodes, t.residents); err != nil {
		return err
	}
	for _, w := range t.fitting(scheduling.Daemon) {
		for _, pod := range t.podsFor(w) {
			decided, err := t.plane.offer(pod)
			if err != nil {
				return err
			}
			if decided.node == "" || decided.preempted {
				t.refute("%s fits, and the scheduler has no room for a pod: %+v", w, decided)
				return nil
			}
			t.residents = append(t.residents, pod)
			t.tally[daemonPods]++
		}
	}
	return nil
}

// tryProofsAlone gives the workloads of each proof the cluster to themselves, where no rival hides a bound that is too low.
func (t *schedulerTrial) tryProofsAlone() error {
	for _, p := range t.proofs {
		bound, err := t.deploy(p)
		if err != nil {
			return err
		}
		t.judge(p, bound, exactAlone)
	}
	return nil
}

// tryAllTogether leaves every workload to the scheduler. Only a proof can fail here: a workload that fits may be unlucky.
func (t *schedulerTrial) tryAllTogether() error {
	rivals := slices.DeleteFunc(slices.Clone(t.Workloads), func(w *scheduling.Workload) bool {
		isResident := w.Class() == scheduling.Daemon && t.rows[w].Status == finding.Fits
		return isResident || w.Class() == scheduling.Batch && t.rows[w].Status != finding.Unschedulable
	})
	bound, err := t.deploy(rivals)
	if err != nil {
		return err
	}
	for _, p := range t.proofs {
		t.judge(p, bound, exactTogether)
	}
	isShort := func(w *scheduling.Workload) bool { return bound[w] < len(t.podsFor(w)) }
	if !slices.ContainsFunc(t.Workloads, func(w *scheduling.Workload) bool { return t.rows[w].Status != finding.Fits }) {
		t.tally[allFit]++
		t.tally.countIf(slices.ContainsFunc(rivals, isShort), allFitYetPending)
	}
	if len(t.evicted()) > 0 || slices.ContainsFunc(t.fitting(scheduling.Steady), isShort) {
		return nil
	}
	for _, w := range rivals {
		t.tally.countIf(t.rows[w].Reason == "not-packed" && !isShort(w), notPackedYetBound)
	}
	return t.tryRollouts(rolloutsUnpinned)
}

// deploy starts from the residents on the full cluster, and offers the workloads' pods in random order, DaemonSets first.
// It offers those that were refused or preempted again, until a whole round changes nothing. So each pod that is left was
// refused by the cluster as it ends. It returns how many pods of each workload are bound.
func (t *schedulerTrial) deploy(workloads []*scheduling.Workload) (map[*scheduling.Workload]int, error) {
	if err := t.plane.arrange(t.Nodes, t.residents); err != nil {
		return nil, err
	}
	owners := map[*corev1.Pod]*scheduling.Workload{}
	var daemons, others []*corev1.Pod
	for _, w := range workloads {
		for _, pod := range t.podsFor(w) {
			owners[pod] = w
			if w.Class() == scheduling.Daemon {
				daemons = append(daemons, pod)
			} else {
				others = append(others, pod)
			}
		}
	}
	for _, pods := range [][]*corev1.Pod{daemons, others} {
		t.shuffle.Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	}
	for changed := true; changed; {
		var err error
		if changed, err = t.offerRound(slices.Concat(daemons, others), owners); err != nil {
			return nil, err
		}
	}
	bound := map[*scheduling.Workload]int{}
	for pod, w := range owners {
		if t.plane.holds(pod) {
			bound[w]++
		}
	}
	return bound, nil
}

// offerRound offers each pod that is not bound, and reports whether the cluster changed.
func (t *schedulerTrial) offerRound(pods []*corev1.Pod, owners map[*corev1.Pod]*scheduling.Workload) (bool, error) {
	changed := false
	// Until the cluster changes, one refusal stands for all the equal pods of a workload.
	refused := map[*scheduling.Workload]bool{}
	for _, pod := range pods {
		w := owners[pod]
		if t.plane.holds(pod) || refused[w] {
			continue
		}
		pod.Spec.NodeName = ""
		decided, err := t.plane.offer(pod)
		if err != nil {
			return false, err
		}
		t.tally.countIf(decided.preempted, preemptions)
		refused[w] = w.Class() != scheduling.Daemon
		if decided.node != "" || decided.preempted {
			changed = true
			clear(refused)
		}
	}
	return changed, nil
}

func (t *schedulerTrial) evicted() []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(t.residents), t.plane.holds)
}

// judge holds a proof against the pods that are bound. If there are exactly `most`, it counts that under the given name.
func (t *schedulerTrial) judge(p proof, bound map[*scheduling.Workload]int, exact figure) {
	// A proof counts on the residents that its own workloads cannot preempt. A rival may have done so.
	for _, victim := range t.evicted() {
		if !slices.ContainsFunc(p, func(w *scheduling.Workload) bool { return w.CanPreempt(victim) }) {
			t.tally[voidProofs]++
			return
		}
	}
	if most := t.rows[p[0]].Most; most != nil {
		t.tally.countIf(bound[p[0]] == *most, exact)
		if bound[p[0]] > *most {
			t.refute("%s has at most %d pods (%s), and the scheduler binds %d: %s", p[0], *most, t.rows[p[0]].Reason, bound[p[0]], t.layout())
		}
		return
	}
	if !slices.ContainsFunc(p, func(w *scheduling.Workload) bool { return bound[w] < len(t.podsFor(w)) }) {
		t.refute("some pod of %s must stay Pending, and the scheduler binds all: %s", p, t.layout())
	}
}

// replayWitness creates the pods of the witness, each pinned to its node. Batch workloads and rollouts are tried beside them.
func (t *schedulerTrial) replayWitness() error {
	nodes := standing(t.Nodes)
	order, found := findOrder(nodes, t.residents, t.witness())
	if !found {
		nodes = t.Nodes
		order, found = findOrder(nodes, t.residents, t.witness())
	}
	if !found {
		t.refute("no order of the witness meets its pod affinity and spread constraints")
		return nil
	}
	if err := t.plane.arrange(nodes, t.residents); err != nil {
		return err
	}
	seated := slices.Clone(t.residents)
	for _, s := range order {
		pod := pinned(s.pod, s.node.Name)
		decided, err := t.plane.offer(pod)
		if err != nil {
			return err
		}
		if decided.node == "" || decided.preempted {
			t.refute("the witness has %s on %s, and the scheduler has no room there: %+v: %s", pod.Labels["app"], s.node.Name, decided, t.layout())
			return nil
		}
		seated = append(seated, pod)
		t.tally[witnessPods]++
	}
	if err := t.plane.arrange(t.Nodes, seated); err != nil {
		return err
	}
	if err := t.tryBatches(); err != nil {
		return err
	}
	return t.tryRollouts(rolloutsPinned)
}

func (t *schedulerTrial) witness() []seat {
	var seats []seat
	for _, w := range t.fitting(scheduling.Steady) {
		pod := w.Pod(1)
		for _, node := range t.Nodes {
			seats = append(seats, slices.Repeat([]seat{{pod, node.Node}}, t.rows[w].Nodes[node.Name])...)
		}
	}
	return seats
}

// tryBatches requires that one pod of each batch workload that fits can be added, without preemption.
func (t *schedulerTrial) tryBatches() error {
	for _, w := range t.fitting(scheduling.Batch) {
		pod := w.Pod(1)
		pod.Spec.PriorityClassName = scheduling.Polite
		decided, err := t.plane.offer(pod)
		if err != nil {
			return err
		}
		if decided.node == "" {
			t.refute("%s fits, and the scheduler has no room for a pod beside the witness: %s: %s", w, decided.message, t.layout())
			continue
		}
		t.tally[batchPods]++
		if err := t.plane.withdraw(pod); err != nil {
			return err
		}
	}
	return nil
}

// tryRollouts requires that the first pod of each stalled rollout is refused. All the workloads that fit must be bound.
func (t *schedulerTrial) tryRollouts(judged figure) error {
	for _, w := range t.stalled {
		if !w.KeepsOldPods() || t.rows[w].Status != finding.Fits {
			t.refute("the rollout of %s is said to stall, but it may stop an old pod first, or has none", w)
			continue
		}
		decided, err := t.plane.offer(w.Pod(2))
		if err != nil {
			return err
		}
		if decided.node != "" || decided.preempted {
			t.refute("the rollout of %s is said to stall, and the scheduler has room for its new pod: %+v: %s", w, decided, t.layout())
			return nil
		}
		t.tally[judged]++
	}
	return nil
}

// layout says which pods each node holds.
func (t *schedulerTrial) layout() string {
	apps := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(t.plane.pods)) {
		pod := t.plane.pods[name]
		apps[pod.Spec.NodeName] = append(apps[pod.Spec.NodeName], pod.Labels["app"])
	}
	return fmt.Sprint(apps)
}
