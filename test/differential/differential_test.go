package differential

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/test/scenario"
)

//nolint:gochecknoglobals // go test parses flags before any test runs.
var (
	seed       = flag.Uint64("seed", 1, "the seed of the random namespaces")
	first      = flag.Int("first", 0, "the number of the first namespace")
	namespaces = flag.Int("namespaces", 40, "how many namespaces to compare")
)

const (
	// perPlane namespaces share one control plane, with its Nodes and classes. A new one is quicker than cleaning up.
	perPlane = 100
	// atOnce trials run together: each spends most of its time waiting for a controller.
	atOnce = 20
)

func TestAgainstControlPlane(t *testing.T) {
	needPlane(t)
	e, err := engine.New(engine.Options{})
	must(t, err)
	tally := map[string]int{}
	for from, end := *first, *first+*namespaces; from < end; from += perPlane - from%perPlane {
		to := min(end, from+perPlane-from%perPlane)
		t.Run(fmt.Sprintf("%d-%d", from, to-1), func(t *testing.T) { comparePlane(t, e, from, to, tally) })
	}
	logTally(t, tally)

	// A generator that stopped drawing some kind of refusal would otherwise pass unnoticed.
	for _, rule := range []string{invalidPolicy, invalidResources, limitRange, mustSpecify, exceeded} {
		if *namespaces >= 40 && tally["refusals: "+rule] == 0 {
			t.Errorf("no refusal for %s was compared", rule)
		}
	}
}

func logTally(t *testing.T, tally map[string]int) {
	t.Helper()
	var summary strings.Builder
	for _, key := range slices.Sorted(maps.Keys(tally)) {
		fmt.Fprintf(&summary, "\n%7d  %s", tally[key], key)
	}
	t.Logf("seed %d, compared:%s", *seed, &summary)
}

func comparePlane(t *testing.T, e *engine.Engine, from, to int, tally map[string]int) {
	c := startPlane(t)
	checkAPIs(t, c)
	cluster := scenario.Cluster(*seed<<16 + uint64(from/perPlane))
	for _, o := range cluster {
		must(t, c.create(o))
	}
	must(t, c.createMarkers())
	// The quota controller is the last to start, so by now the caches hold the classes and Nodes too.
	must(t, c.catchUp("ResourceQuota"))

	trials, errs := make([]trial, to-from), make([]error, to-from)
	parallel.For(atOnce, len(trials), func(i int) {
		trials[i] = trial{
			client: c, Namespace: scenario.Draw(*seed, from+i), engine: e, cluster: cluster,
			figure: []string{"total", "ceiling", "total", "peak"}[(from+i)%4], tally: map[string]int{"namespaces": 1},
		}
		errs[i] = trials[i].run()
	})
	for i, trial := range trials {
		if errs[i] != nil {
			trial.mismatch("the trial broke off: %v", errs[i])
		}
		if len(trial.mismatches) > 0 {
			trial.tally["namespaces with a mismatch"]++
			t.Errorf("MISMATCH; repeat it with -seed %d -first %d -namespaces 1\n%s", *seed, from+i, strings.Join(trial.mismatches, "\n"))
			t.Logf("input:\n%s", scenario.Text(slices.Concat(cluster, trial.All())))
		}
		for key, n := range trial.tally {
			tally[key] += n
		}
	}
}
