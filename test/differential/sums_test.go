package differential

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/test/scenario"
)

// recounts is how often the quotas are made anew before a difference counts. The quota controller adds up once, from
// caches that may not yet hold the last object created.
const recounts = 2

// compareSums compares the status of the namespace's quotas, and of one more that has every key. It leaves the
// namespace's own in force.
func (t *trial) compareSums(admitted, quotas []*scenario.Object) error {
	hard := scenario.Map{"resourcequotas": "1P"}
	for _, key := range scenario.Keys() {
		hard[key] = "1P"
	}
	meter := scenario.New("v1", "ResourceQuota", t.Name, "meter", scenario.Map{"spec": scenario.Map{"hard": hard}})
	all := append(slices.Clone(quotas), meter)
	report, err := t.audit(admitted, all)
	if err != nil {
		return err
	}
	for attempt := 0; ; attempt++ {
		states, err := t.measure(all)
		if err != nil {
			return err
		}
		s := sums{figure: t.figure, keepsJobs: slices.ContainsFunc(admitted, keepsJobs), report: report, tally: map[string]int{}}
		for i, quota := range all {
			s.compare(quota, states[i])
		}
		s.compareRow(states[len(quotas)])
		if len(s.differences) == 0 || attempt == recounts {
			for key, n := range s.tally {
				t.tally[key] += n
			}
			t.mismatches = append(t.mismatches, s.differences...)
			return t.remove(meter)
		}
		t.tally["recounts"]++
		for _, quota := range all {
			err = errors.Join(err, t.remove(quota))
		}
		time.Sleep(time.Second << attempt)
		if err := errors.Join(err, t.catchUp("ResourceQuota")); err != nil {
			return err
		}
	}
}

func (t *trial) measure(quotas []*scenario.Object) ([]state, error) {
	for _, quota := range quotas {
		if err := t.create(quota); err != nil {
			return nil, fmt.Errorf("create %s: %w", quota, err)
		}
	}
	states := make([]state, len(quotas))
	for i, quota := range quotas {
		if err := t.await(quota.String(), func() bool { return t.get(address(quota), &states[i]) && states[i].Status.Hard != nil }); err != nil {
			return nil, err
		}
	}
	return states, nil
}

// sums is one comparison of a namespace's figures.
type sums struct {
	figure      string
	keepsJobs   bool
	report      *finding.Report
	tally       map[string]int
	differences []string
}

func (s *sums) differ(format string, args ...any) {
	s.differences = append(s.differences, fmt.Sprintf(format, args...))
}

// skips says that a key holds history. After a rollout the old ReplicaSet stays, which audit leaves out. And audit counts
// the finished Jobs that a CronJob keeps, but no Job finishes here.
func (s *sums) skips(key string) bool {
	switch key {
	case "count/replicasets.apps":
		return s.figure == "peak"
	case "count/jobs.batch", "count/pods":
		return s.figure != "total" && s.keepsJobs
	default:
		return false
	}
}

func keepsJobs(o *scenario.Object) bool {
	return o.Kind == "CronJob" && o.Fields["spec"].(scenario.Map)["successfulJobsHistoryLimit"] != 0
}

func order(a, b string) int {
	quantity := resource.MustParse(a)
	return quantity.Cmp(resource.MustParse(b))
}

func (s *sums) compare(quota *scenario.Object, cluster state) {
	var usage []finding.Usage
	for _, q := range s.report.Reservations[0].Quotas {
		if q.Name == quota.Name {
			usage = q.Usage
		}
	}
	over := map[string][]string{
		"total":   {exceeded},
		"ceiling": {exceeded, exceeded + "-at-ceiling"},
		"peak":    {exceeded, exceeded + "-at-ceiling", exceeded + "-at-peak"},
	}[s.figure]
	for _, key := range slices.Sorted(maps.Keys(cluster.Status.Hard)) {
		fires := func(rules ...string) bool {
			return slices.ContainsFunc(findingsOn(quota, s.report, rules...), func(f finding.Finding) bool {
				// That one pod of an idle workload is too large shows only once it runs, at the ceiling.
				if s.figure == "total" && strings.HasPrefix(f.Message, "one pod of ") {
					return false
				}
				return f.Field == manifest.Path{"spec", "hard", key}.String()
			})
		}
		used, charged := cluster.Status.Used[key]
		i := slices.IndexFunc(usage, func(u finding.Usage) bool { return u.Key == canonical(key) })
		switch {
		case s.skips(key):
		case !charged && fires(ineffectiveKey):
			s.tally["keys that are never charged"]++
		case !charged || i < 0 || fires(ineffectiveKey):
			s.differ("%s %s: the cluster has used %q, and audit calls the key ineffective: %t", quota, key, used, fires(ineffectiveKey))
		default:
			predicted := map[string]string{"total": usage[i].Total, "ceiling": usage[i].Ceiling, "peak": usage[i].Peak}[s.figure]
			if order(used, predicted) != 0 {
				s.differ("%s %s: the cluster has used %s, and audit's %s is %s", quota, key, used, s.figure, predicted)
			}
			s.count(quota, used)
			// What every namespace is given is not the user's doing, so audit is silent if nothing else is charged.
			given := used == "1" && (key == "configmaps" || key == "count/serviceaccounts")
			isOver := order(used, cluster.Status.Hard[key]) > 0 && !given
			if isOver != fires(over...) {
				s.differ("%s %s: the cluster has used %s of %s, and audit calls it exceeded: %t", quota, key, used, cluster.Status.Hard[key], !isOver)
			} else if isOver {
				s.tally["keys over their limit"]++
			}
		}
	}
}

func (s *sums) count(quota *scenario.Object, used string) {
	s.tally["sums"]++
	if used == "0" {
		return
	}
	s.tally["sums above zero: "+s.figure]++
	if spec := quota.Fields["spec"].(scenario.Map); spec["scopes"] != nil || spec["scopeSelector"] != nil {
		s.tally["sums above zero, in scoped quotas"]++
	}
}

// compareRow holds the namespace's own figure against the quota that has every key.
func (s *sums) compareRow(meter state) {
	row := s.report.Reservations[0]
	used := map[string]string{}
	for key, amount := range meter.Status.Used {
		used[canonical(key)] = amount
	}
	figure := map[string]finding.Amounts{"total": row.Total, "ceiling": row.Ceiling, "peak": row.Peak}[s.figure]
	for key, amount := range figure {
		if !s.skips(key) && order(amount, cmp.Or(used[key], "0")) != 0 {
			s.differ("%s: the cluster has used %q, and audit's row has %s", key, used[key], amount)
		}
	}
}
