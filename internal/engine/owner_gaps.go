package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// doubt makes the sum a lower bound. The first cause stays.
func (s *ownerSum) doubt(cause string) {
	if s.Complete {
		s.Complete = false
		s.Cause = cause
	}
}

// markIncomplete doubts each sum that may lack something. An owner's own cause comes before that of one below it, and
// that before one which is only near it.
func (r *run) markIncomplete(tree ownerTree, rows []finding.Reservation) {
	// nearby has a cause for each namespace in which anything may be missing, and for "" if that is so in all.
	nearby := map[string]string{}
	for _, gap := range r.gapsOfSums(rows) {
		cause := cmp.Or(gap.Message, gap.Reason)
		if owner := tree.owners[gap.Resource]; owner != nil {
			owner.doubt(cause)
			continue
		}
		o := tree.find(gap.Resource, gap.Location)
		if o != nil && tree.above(o) != nil {
			tree.above(o).doubt(cause)
		}
		if nearby[gap.Namespace] == "" && (o == nil || !r.hidesOnlyItself(o, gap)) {
			nearby[gap.Namespace] = cause
		}
	}
	labels := slices.Sorted(maps.Keys(tree.owners))
	var doubted []*ownerSum
	for _, label := range labels {
		sum := tree.owners[label]
		if !sum.Followed {
			sum.doubt(label + " is not followed")
		}
		if !sum.Complete {
			doubted = append(doubted, sum)
		}
	}
	for _, sum := range doubted {
		for _, above := range sum.parent.chain() {
			above.doubt(sum.Cause)
		}
	}
	for _, sum := range tree.owners {
		for _, namespace := range slices.Sorted(maps.Keys(sum.namespaces)) {
			if cause, found := nearby[namespace]; found {
				sum.doubt(cause)
			}
		}
		if cause, found := nearby[""]; found {
			sum.doubt(cause)
		}
	}
}

// gapsOfSums returns the gaps of the input, since a row has only one of several alike, and those of the rows. It leaves
// out those that hide only Secrets.
func (r *run) gapsOfSums(rows []finding.Reservation) []manifest.Gap {
	var gaps []manifest.Gap
	for _, p := range r.problems {
		if p.Lost && p.Owner != nil {
			gap := gapOfLoss(p)
			gap.Resource = p.Owner.Label()
			gaps = append(gaps, gap)
		}
	}
	gaps = slices.Concat(gaps, r.target.Input.Gaps, r.results.gaps)
	for i := range rows {
		for _, gap := range rows[i].Incomplete {
			gap.Namespace = rows[i].Namespace
			gaps = append(gaps, gap)
		}
	}
	return slices.DeleteFunc(gaps, func(gap manifest.Gap) bool { return gap.Reason == manifest.GapSecrets })
}

// hidesOnlyItself tells what has or makes pods from what sizes those of others, such as a LimitRange or an autoscaler.
func (r *run) hidesOnlyItself(o *manifest.Object, gap manifest.Gap) bool {
	return o.Declared || gap.Declared || gap.Reason == "pod-making-kind" || r.engine.library.matches([]string{"workload"}, o.Type())
}
