package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A shortfall is what a run could not count in full.
type shortfall struct {
	namespaces, pools int
	// clusterQuotas counts those with a gap that none of their namespaces shows.
	clusterQuotas int
	// targets counts those with a gap that no namespace shows.
	targets int
	// reasons counts the namespaces and targets that each reason touches.
	reasons map[string]int
}

func shortfallOf(r *finding.Report) shortfall {
	r = clustersOf(r)
	var s shortfall
	type touch struct {
		place
		reason string
	}
	touched := map[touch]bool{}
	causeOf := causes(r)
	for i := range r.Reservations {
		row := &r.Reservations[i]
		if !row.Complete {
			s.namespaces++
		}
		for _, gap := range row.Incomplete {
			touched[touch{place{row.Target, row.Namespace}, causeOf(gap)}] = true
		}
	}
	for _, quota := range r.ClusterQuotas {
		if len(quota.Incomplete) > 0 {
			s.clusterQuotas++
		}
		for _, gap := range quota.Incomplete {
			touched[touch{place{quota.Target, clusterQuotaName(quota.Name)}, causeOf(gap)}] = true
		}
	}
	targets := map[string]bool{}
	for _, gap := range r.Uncounted {
		targets[gap.Target] = true
		touched[touch{place{target: gap.Target}, causeOf(gap.Gap)}] = true
	}
	s.targets = len(targets)
	for i := range r.Pools {
		if !r.Pools[i].Complete {
			s.pools++
		}
	}
	s.reasons = map[string]int{}
	for t := range touched {
		s.reasons[t.reason]++
	}
	return s
}

// causes returns a function that gives a gap's key in remedies. That is its reason, unless its finding knows better.
func causes(r *finding.Report) func(manifest.Gap) string {
	charts := map[string]bool{}
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Rule == "input/unrendered" && path.Base(f.Location.File) == "Chart.yaml" {
			charts[f.Location.File] = true
		}
	}
	return func(gap manifest.Gap) string {
		if gap.Reason == "unread-input" && charts[gap.Location.File] {
			return unrenderedChart
		}
		return gap.Reason
	}
}

// incomplete reports whether any sum of the run is only a lower bound.
func (s shortfall) incomplete() bool { return s.namespaces+s.pools+s.clusterQuotas+s.targets > 0 }

// extent returns "2 namespaces not fully counted", or nothing if all were.
func (s shortfall) extent() string {
	var parts []string
	if s.namespaces > 0 {
		parts = append(parts, count(s.namespaces, "namespace"))
	} else if s.pools > 0 {
		parts = append(parts, count(s.pools, "tenant pool"))
	}
	if s.clusterQuotas > 0 {
		parts = append(parts, count(s.clusterQuotas, "cluster quota"))
	}
	if s.targets > 0 {
		parts = append(parts, count(s.targets, "target"))
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, " and ") + " not fully counted"
}

// advice gives the commonest cause and its cure as a sentence, or nothing if there is no cause.
func (s shortfall) advice() string {
	if len(s.reasons) == 0 {
		return ""
	}
	// Input that was not read often is why the other reasons arise, so it wins a tie.
	unread := []string{unrenderedChart, "unread-input", manifest.GapNotFetched, manifest.GapBuildFailed}
	commonest := slices.MinFunc(slices.Collect(maps.Keys(s.reasons)), func(a, b string) int {
		return cmp.Or(s.reasons[b]-s.reasons[a], slices.Index(unread, b)-slices.Index(unread, a), cmp.Compare(a, b))
	})
	remedy, known := remedies()[commonest]
	if !known {
		remedy = cure{short(commonest), "see each namespace's reasons with -v"}
	}
	lead := "The commonest cause is "
	if len(s.reasons) == 1 {
		lead = "The cause is "
	}
	return lead + remedy.cause + ": " + remedy.action + "."
}

// followedByKind returns "68 of 70 HelmReleases followed" for each kind that deploys others, over all targets.
func followedByKind(r *finding.Report) []string {
	followed, all := map[string]int{}, map[string]int{}
	for _, row := range r.Deployers {
		followed[row.Kind] += row.Followed
		all[row.Kind] += row.Followed + row.NotFollowed
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(all)) {
		parts = append(parts, fmt.Sprintf("%d of %s followed", followed[kind], count(all[kind], short(kind))))
	}
	return parts
}

// sawEverything reports whether every sum is complete and every object that deploys others was followed.
func sawEverything(r *finding.Report) bool {
	return r.Summary.NotFollowed == 0 && !shortfallOf(r).incomplete()
}

// asFarAsSeen qualifies a statement that all is well, if the run could not see everything.
func asFarAsSeen(r *finding.Report, statement string) string {
	if sawEverything(r) {
		return statement
	}
	return statement + " in what could be counted"
}
