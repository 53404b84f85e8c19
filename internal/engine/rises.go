package engine

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/builtins"
	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// risesSince returns what the change adds to the keys of the quotas that a snapshot has. Earlier is nil for a new target.
func (s *Side) risesSince(earlier *Side) []builtins.Rise {
	rows := map[string]*finding.Reservation{}
	if earlier != nil {
		for i := range earlier.Report.Reservations {
			rows[earlier.Report.Reservations[i].Namespace] = &earlier.Report.Reservations[i]
		}
	}
	var rises []builtins.Rise
	for i := range s.Report.Reservations {
		is := namespaceOn{s, &s.Report.Reservations[i]}
		was := namespaceOn{earlier, rows[is.Namespace]}
		if was.Reservation == nil {
			was.Reservation = &finding.Reservation{}
		}
		if was.hidesMoreThan(is) {
			continue
		}
		for _, quota := range is.Quotas {
			if s.run.env.Base.Live(manifest.Identity{Type: "ResourceQuota", Namespace: is.Namespace, Name: quota.Name}) == nil {
				continue
			}
			for _, use := range quota.Usage {
				if by := riseOf(was, is, quota, use); by.Sign() > 0 {
					rises = append(rises, builtins.Rise{
						Namespace: is.Namespace, Name: quota.Name, Key: use.Key, Total: use.Total, By: quantity.Format(by), Complete: is.Complete,
					})
				}
			}
		}
	}
	return rises
}

// namespaceOn is a namespace's row on one side.
type namespaceOn struct {
	side *Side
	*finding.Reservation
}

// hidesMoreThan reports whether the row has a gap for something that the other counts. What only came into sight may be
// in use already, and is no rise.
func (n namespaceOn) hidesMoreThan(other namespaceOn) bool {
	return slices.ContainsFunc(n.Incomplete, func(gap manifest.Gap) bool {
		return !slices.ContainsFunc(other.Incomplete, func(kept manifest.Gap) bool { return kept.Resource == gap.Resource })
	})
}

// riseOf returns how much more a quota is charged under a key, or zero if that cannot be told.
func riseOf(was, is namespaceOn, quota finding.Quota, use finding.Usage) resource.Quantity {
	before, earlier, isKnown := was.chargedTo(quota, use.Key)
	if !isKnown {
		return resource.Quantity{}
	}
	rise := quantity.Sub(amountOf(use.Total), before)
	if rise.Sign() <= 0 {
		return rise
	}
	// A change may bring a newer export too, and status.used holds what that shows.
	written := map[string]bool{}
	was.markWritten(written)
	is.markWritten(written)
	return quantity.Sub(rise, quantity.Sub(is.exported(quota, use.Key, written), was.exported(earlier, use.Key, written)))
}

// chargedTo returns what the row charges to a later quota's key, and its own quota of that name. Without that, only the
// figure of a quota that has no scopes is known.
func (n namespaceOn) chargedTo(quota finding.Quota, key string) (total resource.Quantity, own finding.Quota, isKnown bool) {
	for _, own := range n.Quotas {
		i := slices.IndexFunc(own.Usage, func(use finding.Usage) bool { return use.Key == key })
		if own.Name == quota.Name && i >= 0 && slices.Equal(own.Scopes, quota.Scopes) {
			return amountOf(own.Usage[i].Total), own, true
		}
	}
	return quantity.Sub(amountOf(n.Total[key]), amountOf(n.Reserved[key])), finding.Quota{}, len(quota.Scopes) == 0
}

// markWritten adds the labels of the namespace's manifests to a set.
func (n namespaceOn) markWritten(labels map[string]bool) {
	if n.side == nil {
		return
	}
	for _, o := range n.side.run.env.Inventory.In(n.Namespace) {
		if !o.RootCreator().Snapshot {
			labels[o.Label()] = true
		}
	}
}

// exported adds up what a quota sees of the contributors that are not among the written.
func (n namespaceOn) exported(quota finding.Quota, key string, written map[string]bool) resource.Quantity {
	var sum resource.Quantity
	for _, c := range n.Contributors {
		isSeen := len(quota.Scopes) == 0 || slices.Contains(quota.Sees, c.Resource)
		if isSeen && !c.Declared && !written[manifest.WithoutPart(c.Resource)] {
			sum = quantity.Add(sum, amountOf(c.Total[key]))
		}
	}
	return sum
}

// amountOf reads a figure of a report, in which an absent one is zero.
func amountOf(figure string) resource.Quantity {
	q, _ := quantity.ParseAmount(figure)
	return q
}
