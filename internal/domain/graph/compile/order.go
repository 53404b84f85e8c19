package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/graph"
)

// order sorts nodes so that each follows its dependencies, the earliest declared first. Soft edges count if asked
// for, and give way first where a loop leaves no node free.
func order(nodes []*Node, withSoft bool) []*Node {
	// hard and soft count the edges for which each node still waits. counters holds those that a node counts towards.
	hard, soft := make([]int, len(nodes)), make([]int, len(nodes))
	counters := make([][]*int, len(nodes))
	for i, n := range nodes {
		for _, edge := range n.Edges {
			waits := &hard[i]
			if edge.Soft {
				waits = &soft[i]
			}
			*waits++
			counters[edge.To.Index] = append(counters[edge.To.Index], waits)
		}
	}
	sorted, left := make([]*Node, 0, len(nodes)), slices.Clone(nodes)
	for len(left) > 0 {
		i := slices.IndexFunc(left, func(n *Node) bool { return hard[n.Index] == 0 && (!withSoft || soft[n.Index] == 0) })
		if i < 0 {
			i = max(slices.IndexFunc(left, func(n *Node) bool { return hard[n.Index] == 0 }), 0)
		}
		for _, waits := range counters[left[i].Index] {
			*waits--
		}
		sorted = append(sorted, left[i])
		left = slices.Delete(left, i, i+1)
	}
	return sorted
}

// findCycles reports each node that reads itself, and one loop for each group of nodes that wait for one another.
func (u *unit) findCycles(s *Scope) {
	waitsFor := make([][]int, len(s.Nodes))
	for i, n := range s.Nodes {
		for _, edge := range n.Edges {
			if edge.loops != nil {
				waitsFor[i] = append(waitsFor[i], edge.To.Index)
			}
		}
	}
	groups, reported := components(waitsFor), map[int]bool{}
	for _, n := range s.Nodes {
		if n.selfRead != nil && !slices.Contains(u.badNames, n.ID) {
			u.Add(graph.Cycle, *n.selfRead, "node %q reads itself, so it can never be created", n.ID).Subject = n.ID
		}
		if reported[groups[n.Index]] {
			continue
		}
		reported[groups[n.Index]] = true
		loop := shortestLoop(n, groups)
		if loop == nil {
			continue
		}
		ids := []string{n.ID}
		var related []graph.Related
		for i, edge := range loop {
			if i > 0 {
				related = append(related, graph.Related{Place: graph.Place{Spot: *edge.loops}, Message: fmt.Sprintf("%q reads %q", ids[i], edge.To.ID)})
			}
			ids = append(ids, edge.To.ID)
		}
		problem := u.Add(graph.Cycle, *loop[0].loops, "nodes wait for one another in a loop: %.400s", strings.Join(ids, " -> "))
		problem.Related = related
		if slices.ContainsFunc(loop, func(e *Edge) bool { return e.Soft }) {
			problem.Help = "The controller counts a soft reference when it is the expression's first token: put it in parentheses."
		}
	}
}

// components numbers the strongly connected components from 1, by Tarjan's algorithm.
func components(successors [][]int) []int {
	group, visited, stack := make([]int, len(successors)), make([]int, len(successors)), []int{}
	clock := 0
	var visit func(i int) int
	visit = func(i int) int {
		clock++
		low, height := clock, len(stack)
		visited[i], stack = clock, append(stack, i)
		for _, next := range successors[i] {
			switch {
			case visited[next] == 0:
				low = min(low, visit(next))
			case group[next] == 0:
				low = min(low, visited[next])
			}
		}
		if low == visited[i] {
			for _, member := range stack[height:] {
				group[member] = low
			}
			stack = stack[:height]
		}
		return low
	}
	for i := range successors {
		if visited[i] == 0 {
			visit(i)
		}
	}
	return group
}

// shortestLoop returns the edges of a way from a node back to itself, or nil.
func shortestLoop(start *Node, groups []int) []*Edge {
	type arrival struct {
		from *Node
		by   *Edge
	}
	arrivals := map[*Node]arrival{}
	for queue := []*Node{start}; len(queue) > 0 && arrivals[start].by == nil; queue = queue[1:] {
		for _, edge := range queue[0].Edges {
			if edge.loops != nil && groups[edge.To.Index] == groups[start.Index] && arrivals[edge.To].by == nil {
				arrivals[edge.To], queue = arrival{queue[0], edge}, append(queue, edge.To)
			}
		}
	}
	var loop []*Edge
	for at := arrivals[start]; at.by != nil; at = arrivals[at.from] {
		if loop = append(loop, at.by); at.from == start {
			break
		}
	}
	slices.Reverse(loop)
	return loop
}
