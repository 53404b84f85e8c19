package references

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A waiter is an object in the graph of dependencies.
type waiter struct {
	*manifest.Object
	// result is nil for one that is not followed, such as a snapshot's. rank is its place by kind, namespace and name.
	result *derive.Result
	rank   int

	isDone bool
	// depth is its place on the path, from 1, and 0 while it is not on it. item is the dependency that the path takes.
	depth int
	item  toolkit.Reference
	// isReported says that a loop was reported at item.
	isReported bool
}

// A search goes depth first. Each dependency that leads back onto its path closes one loop, and without those there is none.
type search struct {
	waiters map[manifest.Identity]*waiter
	path    []*waiter
}

// checkLoops reports the dependencies that never become ready.
func (c *cluster) checkLoops() {
	waits := func(o *manifest.Object) bool {
		return o.Value.Get("spec", "dependsOn").IsSet() && !isVague(o.Identity())
	}
	objects := slices.Concat(c.seen.Select(toolkit.Kustomization, waits), c.seen.Select(toolkit.HelmRelease, waits))
	slices.SortFunc(objects, derive.CompareOwners)
	s := search{waiters: make(map[manifest.Identity]*waiter, len(objects))}
	for rank, o := range objects {
		s.waiters[o.Identity()] = &waiter{Object: o, rank: rank}
	}
	for _, owner := range c.owners {
		if w := s.waiters[owner.Parent.Identity()]; w != nil {
			w.Object = owner.Parent
			w.result = owner
		}
	}
	for _, o := range objects {
		s.visit(s.waiters[o.Identity()])
	}
}

func (s *search) visit(w *waiter) {
	if w.isDone {
		return
	}
	s.path = append(s.path, w)
	w.depth = len(s.path)
	met := map[*waiter]bool{}
	for _, item := range dependenciesOf(w.Object) {
		next := s.waiters[item.Identity]
		if next == nil || met[next] || item.At.Get("readyExpr").Str() != "" {
			continue
		}
		met[next] = true
		w.item = item
		w.isReported = false
		if next.depth > 0 {
			reportLoop(s.path[next.depth-1:])
		} else {
			s.visit(next)
		}
	}
	s.path = s.path[:len(s.path)-1]
	w.depth = 0
	w.isDone = true
}

// reportLoop points at the first object that the user can edit. Loops that leave it by one item are one finding.
func reportLoop(loop []*waiter) {
	start := -1
	for i, w := range loop {
		if w.result != nil && (start < 0 || w.rank < loop[start].rank) {
			start = i
		}
	}
	if start < 0 || loop[start].isReported {
		return
	}
	first := loop[start]
	first.isReported = true
	problem := manifest.Problem{
		Rule: toolkit.RuleDependencyCycle, Location: first.item.At.Field("name").Locate(), Object: first.Object, Subject: first.item.Label(),
		Message: first.Label() + " depends on itself, and never becomes ready",
	}
	const mostListed = 8
	steps := []string{first.Name}
	for i := 1; i < min(len(loop), mostListed); i++ {
		w := loop[(start+i)%len(loop)]
		steps = append(steps, strings.TrimPrefix(w.Namespace+"/", first.Namespace+"/")+w.Name)
		problem.Related = append(problem.Related, manifest.Related{
			Message: w.Label() + " depends on " + w.item.Label(), Location: w.item.At.Field("name").Locate(),
		})
	}
	if len(loop) > mostListed {
		steps = append(steps, fmt.Sprintf("%d more", len(loop)-mostListed))
	}
	if len(loop) > 1 {
		problem.Message += ": " + strings.Join(append(steps, first.Name), " -> ")
	}
	report(first.result, problem)
}
