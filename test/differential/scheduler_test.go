package differential

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/scenario/scheduling"
	"github.com/manifest-audit/audit/test/testenv"
)

// shortSlice is enough trials to meet every kind of verdict, with the default seed.
const shortSlice = 30

//nolint:gochecknoglobals // go test parses flags before any test runs.
var schedulerTrials = flag.Int("trials", shortSlice, "how many clusters to hold against kube-scheduler")

// figure is something that the trials count.
type figure string

const (
	trialsHeld        figure = "trials"
	workloadsDrawn    figure = "workloads"
	withMost          figure = "verdicts with a most"
	exactAlone        figure = "verdicts with a most: exactly so many bound, alone"
	exactTogether     figure = "verdicts with a most: exactly so many bound, among all workloads"
	steadyGroups      figure = "groups of steady workloads"
	daemonGroups      figure = "groups of DaemonSets"
	daemonProofs      figure = "unschedulable DaemonSets"
	voidProofs        figure = "proofs not judged among all workloads, as a rival preempted a resident"
	preemptions       figure = "preemptions"
	witnessPods       figure = "pods bound: of a witness"
	daemonPods        figure = "pods bound: of a DaemonSet that fits"
	batchPods         figure = "pods bound: of a batch workload that fits"
	rolloutsPinned    figure = "stalled rollouts: judged beside the witness"
	rolloutsUnpinned  figure = "stalled rollouts: judged beside the scheduler's own placement"
	allFit            figure = "trials in which everything fits"
	allFitYetPending  figure = "trials in which everything fits: a pod is Pending when none is pinned"
	notPackedYetBound figure = "not-packed, and bound beside all that fit"
)

// withStatus is the figure for the workloads of one status and reason.
func withStatus(status finding.PlacementStatus, reason string) figure {
	return figure(strings.TrimSpace(fmt.Sprintf("%s: %s %s", workloadsDrawn, status, reason)))
}

type schedulerTally map[figure]int

func (t schedulerTally) countIf(holds bool, f figure) {
	if holds {
		t[f]++
	}
}

func (t schedulerTally) countClaims(said claims) {
	for w, row := range said.rows {
		t[workloadsDrawn]++
		t[withStatus(row.Status, "")]++
		t.countIf(row.Reason != "", withStatus(row.Status, row.Reason))
		t.countIf(row.Most != nil, withMost)
		t.countIf(row.Status == finding.Unschedulable && w.Class() == scheduling.Daemon, daemonProofs)
	}
	for _, p := range said.proofs {
		t.countIf(said.contended(p[0]) && p[0].Class() == scheduling.Daemon, daemonGroups)
		t.countIf(said.contended(p[0]) && p[0].Class() != scheduling.Daemon, steadyGroups)
	}
}

// String gives a figure named "whole: part" as a share too, if the whole is counted.
func (t schedulerTally) String() string {
	var text strings.Builder
	for _, f := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(&text, "\n%7d  %s", t[f], f)
		if whole, _, isPart := strings.Cut(string(f), ": "); isPart && t[figure(whole)] > 0 {
			fmt.Fprintf(&text, " (%.1f%%)", 100*float64(t[f])/float64(t[figure(whole)]))
		}
	}
	return text.String()
}

func TestPlacementAgainstScheduler(t *testing.T) {
	needPlane(t)
	testenv.Tool(t, "kube-scheduler")
	plane, dir, tally := startScheduler(t), t.TempDir(), schedulerTally{}
	for number := *first; number < *first+*schedulerTrials; number++ {
		holdTrial(t, plane, dir, number, tally)
	}
	t.Logf("seed %d:%s", *seed, tally)

	// A generator that stopped drawing some kind of verdict would otherwise pass unnoticed.
	if *seed != 1 || *first != 0 || *schedulerTrials < shortSlice {
		return
	}
	for _, f := range []figure{
		withStatus(finding.Unschedulable, "no-node"), withStatus(finding.Unschedulable, "capacity"),
		withStatus(finding.Unschedulable, "anti-affinity"), withStatus(finding.Unschedulable, "spread"),
		withStatus(finding.PlacementUnknown, "not-packed"), steadyGroups, daemonGroups, daemonProofs,
		witnessPods, daemonPods, batchPods, rolloutsPinned,
	} {
		if tally[f] == 0 {
			t.Errorf("the trials met none of these: %s", f)
		}
	}
}

func holdTrial(t *testing.T, plane *schedulerPlane, dir string, number int, tally schedulerTally) {
	trial := schedulerTrial{Case: scheduling.Draw(*seed, number), plane: plane, shuffle: rand.New(rand.NewPCG(uint64(number), *seed)), tally: tally}
	fail := func(what string) {
		var input strings.Builder
		files := trial.Files()
		for _, name := range slices.Sorted(maps.Keys(files)) {
			fmt.Fprintf(&input, "# %s\n%s", name, files[name])
		}
		rows, err := json.Marshal(slices.Collect(maps.Values(trial.rows)))
		must(t, err)
		t.Errorf("MISMATCH; repeat it with -run Scheduler -seed %d -first %d -trials 1\n%s\nrows: %s\n%s", *seed, number, what, rows, &input)
	}
	report, err := auditCase(dir, trial.Case)
	if err == nil {
		trial.claims, err = claimsOf(trial.Case, report)
	}
	if err != nil {
		fail(err.Error())
		return
	}
	tally[trialsHeld]++
	tally.countClaims(trial.claims)
	if err := trial.run(); err != nil {
		fail("the trial broke off: " + err.Error())
		// What the cluster holds is no longer known.
		t.FailNow()
	}
	if len(trial.unsound) > 0 {
		fail(strings.Join(trial.unsound, "\n"))
	}
}
