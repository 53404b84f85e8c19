package advice

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A limit is one key of one quota that is over, or in which a rollout could stall.
type limit struct {
	finding.Usage
	quota      *manifest.Object
	isScoped   bool
	hard, used resource.Quantity
	// overrun is nil unless a finding says that the sum is over this limit.
	overrun *finding.Overrun
	// largestPod is set if a pod that is not in the sum is over the limit by itself.
	largestPod resource.Quantity
}

func (l limit) isOver() bool { return l.overrun != nil }

func (l limit) path() manifest.Path {
	if l.quota.Type() == manifest.ClusterQuotaType {
		return manifest.Path{"spec", "quota", "hard", l.Written}
	}
	return manifest.Path{"spec", "hard", l.Written}
}

// room returns the most that a rollout needs, that of one workload aside.
func (l limit) room(except string) resource.Quantity {
	for _, room := range l.Rooms {
		if room.Resource != except {
			return amount(room.Amount)
		}
	}
	return resource.Quantity{}
}

// limitsOf returns the limits on a sum. One whose overrun is waived is left out.
func (a *adviser) limitsOf(s *sum) []limit {
	var limits []limit
	if row := a.rows[s.namespace]; row != nil {
		for _, quota := range row.Quotas {
			limits = append(limits, s.limitsIn(quota, a.objects[manifest.Label("ResourceQuota", s.namespace, quota.Name)])...)
		}
	}
	for _, row := range a.clusterQuotas {
		if row.Name == s.clusterQuota {
			limits = append(limits, s.limitsIn(row.Quota, a.objects[manifest.Label(manifest.ClusterQuotaKind, "", row.Name)])...)
		}
	}
	return limits
}

func (s *sum) limitsIn(quota finding.Quota, object *manifest.Object) []limit {
	if object == nil {
		return nil
	}
	var limits []limit
	for _, use := range quota.Usage {
		l := limit{Usage: use, quota: object, isScoped: len(quota.Scopes) > 0, hard: amount(use.Hard), used: amount(use.Total)}
		for _, f := range s.findings {
			switch {
			case f.Resource.Name != quota.Name || f.Field != l.path().String():
			case isOfOnePod(f):
				l.largestPod = amount(f.Overrun.Used)
			default:
				l.overrun = f.Overrun
				l.used = amount(f.Overrun.Used)
			}
		}
		if s.figure != finding.FigureTotal {
			l.Rooms = nil // They are beyond the total.
		}
		if l.isOver() || !l.largestPod.IsZero() || len(l.Rooms) > 0 && compare(l.used, l.hard) <= 0 {
			limits = append(limits, l)
		}
	}
	return limits
}

// raiseLimits returns the least limits under which the sum fits and every rollout finishes, as an option and in words.
func raiseLimits(limits []limit) (finding.Option, string) {
	severalQuotas := slices.ContainsFunc(limits, func(l limit) bool { return l.quota != limits[0].quota })
	var plan finding.Plan
	var words []string
	purpose := ""
	for _, l := range limits {
		needed := quantity.Max(quantity.Add(l.used, l.room("")), l.largestPod)
		if compare(needed, l.hard) <= 0 {
			continue
		}
		if len(l.Rooms) > 0 {
			purpose = ", so that a rollout fits too"
		}
		key := l.Written
		if severalQuotas {
			key += fmt.Sprintf(" of quota %q", l.quota.Name)
		}
		words = append(words, key+" to "+quantity.Format(needed))
		plan.Settings = append(plan.Settings, setting(l.quota, l.path(), quantity.Format(needed)))
	}
	if len(words) == 0 {
		return finding.Option{WhyNot: "its quota is not among the inputs"}, ""
	}
	plan.Description = "raise " + list(words) + purpose
	return finding.Option{Plans: []finding.Plan{plan}}, plan.Description
}

// atFullScale returns the limits with the sums that autoscalers can reach. An overrun of the total hides one of those, which
// may fail the run as well.
func atFullScale(limits []limit) []limit {
	scaled := slices.Clone(limits)
	for i, l := range scaled {
		if ceiling := amount(l.Ceiling); compare(ceiling, quantity.Add(l.used, l.room(""))) > 0 {
			scaled[i].used = ceiling
			scaled[i].Rooms = nil
		}
	}
	return scaled
}
