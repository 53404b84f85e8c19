package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
)

// isShared reports whether more is held against a pool's budget than one namespace's total.
func isShared(pool *finding.Pool) bool {
	return pool != nil && (len(pool.Namespaces) > 1 || len(pool.Carved) > 0)
}

func used(pool *finding.Pool, key string) string {
	return quantity.Format(quantity.Add(amount(pool.Reserved[key]), amount(pool.Carved[key])))
}

// poolState is a pool on one side, with the pools that are carved out of it by their tenants.
type poolState struct {
	*finding.Pool
	children map[string]*finding.Pool
}

func (s *side) poolState(name string) poolState {
	state := poolState{s.pool(name), map[string]*finding.Pool{}}
	for _, child := range s.pools {
		if child.Parent == name {
			state.children[child.Tenant] = child
		}
	}
	return state
}

// unbounded returns what the members of a pool that only the other side has take on this one, without a budget.
func (s *side) unbounded(other poolState) poolState {
	pool := &finding.Pool{Namespaces: other.Namespaces, Reserved: finding.Amounts{}, Carved: finding.Amounts{}, Complete: true}
	add := func(sum, part finding.Amounts) {
		for key := range other.Budget {
			sum[key] = quantity.Format(quantity.Add(amount(sum[key]), amount(part[key])))
		}
	}
	state := poolState{pool, map[string]*finding.Pool{}}
	for _, member := range other.Namespaces {
		add(pool.Reserved, s.namespace(member).Reserved)
		pool.Complete = pool.Complete && s.namespace(member).Complete
	}
	for tenant, child := range other.children {
		state.children[tenant] = s.pool(child.Namespace)
		add(pool.Carved, state.children[tenant].Budget)
	}
	return state
}

// pools lists the shared pools that moved. No namespace's figures show how full those are.
func (p *pair) pools() {
	for _, name := range keysOf(p.before.poolOf, p.after.poolOf) {
		if !isShared(p.before.pool(name)) && !isShared(p.after.pool(name)) {
			continue
		}
		switch was, is := p.before.poolState(name), p.after.poolState(name); {
		case was.Namespace == "":
			p.comparePool(name, p.before.unbounded(is), is)
		case is.Namespace != "":
			p.comparePool(name, was, is)
		case !p.unread(was.Tenant):
			p.comparePool(name, was, p.after.unbounded(was))
		}
	}
}

func (p *pair) comparePool(name string, was, is poolState) {
	members := slices.Compact(slices.Sorted(slices.Values(slices.Concat(was.Namespaces, is.Namespaces))))
	for _, key := range keysOf(was.Budget, is.Budget) {
		change := finding.SumChange{
			Target: p.target, Namespace: name, Pool: true, Key: key, Before: used(was.Pool, key), After: used(is.Pool, key),
			LimitBefore: was.Budget[key], Limit: is.Budget[key], IncompleteBefore: !was.Complete, Incomplete: !is.Complete,
		}
		switch direction := order(change.After, change.Before); {
		case direction < 0 && (was.Complete && !is.Complete || slices.ContainsFunc(members, p.lostSight)):
			change.Incomplete = true
			change.Why = finding.Unknown
			p.out.Uncertain = append(p.out.Uncertain, change)
		case direction != 0 || limitMoved(change):
			change.Causes = ranked(p.poolCauses(name, was, is, members, key))
			p.file(change, &p.out.PoolChanges)
		}
	}
}

func (p *pair) poolCauses(name string, was, is poolState, members []string, key string) []finding.Cause {
	var causes []finding.Cause
	for _, member := range members {
		// A namespace that joins or leaves the pool brings or takes all that it has.
		within := func(s *side, pool poolState) *finding.Reservation {
			if !slices.Contains(pool.Namespaces, member) {
				return &finding.Reservation{}
			}
			return s.namespace(member)
		}
		causes = append(causes, p.causes(name, key, movesOf(within(p.before, was), within(p.after, is)))...)
	}
	for _, tenant := range keysOf(was.children, is.children) {
		budget := func(pool poolState) string {
			return cmp.Or(cmp.Or(pool.children[tenant], &finding.Pool{}).Budget[key], "0")
		}
		if before, after := budget(was), budget(is); order(before, after) != 0 {
			message := fmt.Sprintf("the budget of %s went from %s to %s", tenant, before, after)
			causes = append(causes, finding.Cause{Resource: tenant, Before: before, After: after, Message: message})
		}
	}
	return causes
}
