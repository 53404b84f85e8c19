package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/quantity"
)

// isShared reports whether more is held against a pool's budget than one namespace's total.
func isShared(pool *finding.Pool) bool {
	return pool != nil && (len(pool.Namespaces) > 1 || len(pool.Carved) > 0)
}

func used(pool *finding.Pool, key string) string {
	return quantity.Format(quantity.Add(amount(pool.Reserved[key]), amount(pool.Carved[key])))
}

// pools lists the shared pools that moved. No namespace's figures show how full those are.
func (p *pair) pools() {
	for _, is := range p.after.pools {
		was := p.before.pool(is.Namespace)
		if !isShared(was) && !isShared(is) {
			continue
		}
		members := slices.Compact(slices.Sorted(slices.Values(slices.Concat(was.Namespaces, is.Namespaces))))
		for _, key := range keysOf(was.Budget, is.Budget) {
			change := finding.SumChange{
				Target: p.target, Namespace: is.Namespace, Pool: true, Key: key, Before: used(was, key), After: used(is, key),
				LimitBefore: was.Budget[key], Limit: is.Budget[key],
				IncompleteBefore: !was.Complete && was.Namespace != "", Incomplete: !is.Complete,
			}
			switch direction := order(change.After, change.Before); {
			case direction < 0 && !is.Complete && (was.Complete || slices.ContainsFunc(members, p.lostSight)):
				p.out.Uncertain = append(p.out.Uncertain, change)
			case direction != 0 || limitMoved(change):
				change.Causes = ranked(p.poolCauses(is.Namespace, members, key))
				p.out.PoolChanges = append(p.out.PoolChanges, change)
			}
		}
	}
}

func (p *pair) poolCauses(name string, members []string, key string) []finding.Cause {
	var causes []finding.Cause
	for _, member := range members {
		// A namespace that joins or leaves the pool brings or takes all that it has.
		within := func(s *side) *finding.Reservation {
			if pool := s.poolOf[member]; pool == nil || pool.Namespace != name {
				return &finding.Reservation{}
			}
			return s.namespace(member)
		}
		causes = append(causes, p.causes(name, key, movesOf(within(p.before), within(p.after)))...)
	}
	carved := func(s *side) map[string]string {
		budgets := map[string]string{}
		for _, child := range s.pools {
			if child.Parent == name {
				budgets[child.Tenant] = child.Budget[key]
			}
		}
		return budgets
	}
	was, is := carved(p.before), carved(p.after)
	for _, tenant := range keysOf(was, is) {
		if before, after := cmp.Or(was[tenant], "0"), cmp.Or(is[tenant], "0"); order(before, after) != 0 {
			message := fmt.Sprintf("the budget of %s went from %s to %s", tenant, before, after)
			causes = append(causes, finding.Cause{Resource: tenant, Before: before, After: after, Message: message})
		}
	}
	return causes
}
