package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// sidecarPair is one injected container before and after. It is nil on a side where it does not exist.
type sidecarPair struct {
	container string
	was, is   *finding.Sidecar
}

// lostConfiguration reports whether the container's size was read from a configuration, and is now only assumed.
func (s sidecarPair) lostConfiguration() bool {
	return s.was != nil && s.is != nil && s.was.Configuration != "" && !s.was.Assumed && s.is.Assumed
}

func (p *pair) sidecarsOf(workload string) []sidecarPair {
	byName := func(rows []*finding.Sidecar) map[string]*finding.Sidecar {
		named := make(map[string]*finding.Sidecar, len(rows))
		for _, row := range rows {
			named[row.Container] = row
		}
		return named
	}
	was, is := byName(p.before.sidecars[workload]), byName(p.after.sidecars[workload])
	var pairs []sidecarPair
	for _, name := range keysOf(was, is) {
		pairs = append(pairs, sidecarPair{name, was[name], is[name]})
	}
	return pairs
}

func (p *pair) sidecars() {
	same := func(a, b finding.Amounts) bool {
		return maps.EqualFunc(a, b, func(x, y string) bool { return order(x, y) == 0 })
	}
	sizeOf := func(row *finding.Sidecar) *finding.Size {
		if row == nil {
			return nil
		}
		return &finding.Size{Requests: row.Requests, Limits: row.Limits}
	}
	for _, workload := range keysOf(p.before.sidecars, p.after.sidecars) {
		for _, s := range p.sidecarsOf(workload) {
			switch {
			case s.is == nil && (p.isOutOfSight(workload) || s.was.SizedBy() != "" && p.isOutOfSight(s.was.SizedBy())):
			case s.is == nil && p.lostSizing().workloads[workload]:
			case s.was != nil && s.is != nil && len(s.is.Unknown) > 0, s.lostConfiguration():
			case s.was == nil || s.is == nil || !same(s.was.Requests, s.is.Requests) || !same(s.was.Limits, s.is.Limits):
				p.out.SidecarChanges = append(p.out.SidecarChanges, finding.SidecarChange{
					Target: p.target, Workload: workload, Container: s.container, Before: sizeOf(s.was), After: sizeOf(s.is),
				})
			}
		}
	}
}

// constraints pairs the rows by less and less of what they say. Files are among the first things to go: a recipe or
// snapshot without a name is known only by its file, and moving it changes nothing.
func (p *pair) constraints() {
	type key struct{ name, document, snapshot, expected, status, actual string }
	was, is := slices.Clone(p.before.constraints), slices.Clone(p.after.constraints)
	var changes []finding.ConstraintChange
	record := func(before, after *finding.Constraint) {
		changes = append(changes, finding.ConstraintChange{Target: p.target, Name: cmp.Or(after, before).Name, Before: before, After: after})
	}
	for _, keyOf := range []func(*finding.Constraint) key{
		func(c *finding.Constraint) key {
			return key{c.Name, c.Document, c.Snapshot, c.Expected, c.Status, c.Actual}
		},
		func(c *finding.Constraint) key { return key{c.Name, "", "", c.Expected, c.Status, c.Actual} },
		func(c *finding.Constraint) key { return key{name: c.Name, document: c.Document, snapshot: c.Snapshot} },
		func(c *finding.Constraint) key { return key{name: c.Name, document: c.Document} },
		func(c *finding.Constraint) key { return key{name: c.Name} },
	} {
		waiting := map[key][]int{}
		for i, c := range was {
			waiting[keyOf(c)] = append(waiting[keyOf(c)], i)
		}
		is = slices.DeleteFunc(is, func(after *finding.Constraint) bool {
			k := keyOf(after)
			if len(waiting[k]) == 0 {
				return false
			}
			before := was[waiting[k][0]]
			was[waiting[k][0]], waiting[k] = nil, waiting[k][1:]
			if before.Expected != after.Expected || before.Status != after.Status || before.Actual != after.Actual {
				record(before, after)
			}
			return true
		})
		was = slices.DeleteFunc(was, func(c *finding.Constraint) bool { return c == nil })
	}
	for _, c := range is {
		record(nil, c)
	}
	for _, c := range was {
		if !p.unread(c.Document) && !p.unaudited(c.Location.File) {
			record(c, nil)
		}
	}
	slices.SortStableFunc(changes, func(a, b finding.ConstraintChange) int { return cmp.Compare(a.Name, b.Name) })
	p.out.ConstraintChanges = append(p.out.ConstraintChanges, changes...)
}
