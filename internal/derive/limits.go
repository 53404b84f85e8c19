package derive

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// The limits of one Run.
const (
	maxDepth = 32
	// maxRounds bounds the times that the objects of one parent may change.
	maxRounds   = 10
	maxFollowed = 5_000
	maxYielded  = 500_000
	// maxYieldedParents, times the parents that are followed, ends parents that multiply.
	maxYieldedParents = 4
	maxYieldedBytes   = 1 << 30
)

// limitPassedBy says which limit one more parent would pass, or returns "".
func (g *graph) limitPassedBy(n *node) string {
	switch {
	case n.depth > maxDepth:
		return fmt.Sprintf("it is more than %d levels of owners deep", maxDepth)
	case len(g.active) >= g.start.MaxFollowed:
		return fmt.Sprintf("the target has more than %d objects that deploy others", g.start.MaxFollowed)
	}
	return ""
}

// probe returns which of the stale nodes to derive now. Of many, one goes ahead as deep as it leads. Parents that multiply
// without end so pass maxDepth after a few builds and not after thousands, and the others are then left as they are.
func (g *graph) probe(stale []*node) []*node {
	const many = 100
	if len(stale) < many {
		return stale
	}
	deepest := slices.MaxFunc(stale, func(a, b *node) int { return cmp.Compare(a.depth, b.depth) })
	switch {
	case g.excess != nil && g.excess.depth > maxDepth && deepest.depth == maxDepth:
		return nil
	case deepest.depth > g.probed:
		g.probed = deepest.depth
		return []*node{deepest}
	}
	return stale
}

// A load measures the objects of some results.
type load struct{ objects, parents, bytes int }

func (g *graph) loadOf(result Result) load {
	l := load{objects: len(result.Objects)}
	for _, o := range result.Objects {
		l.bytes += o.Value.Size()
		if _, isParent := g.stages[o.Type()]; isParent {
			l.parents++
		}
	}
	return l
}

func (l load) plus(m load) load {
	return load{l.objects + m.objects, l.parents + m.parents, l.bytes + m.bytes}
}

func (l load) minus(m load) load { return l.plus(load{-m.objects, -m.parents, -m.bytes}) }

// limitPassed says which limit a target's load is past, or returns "".
func (g *graph) limitPassed(l load) string {
	switch {
	case l.objects > maxYielded:
		return fmt.Sprintf("more than %d objects are deployed to the target", maxYielded)
	case l.parents > maxYieldedParents*g.start.MaxFollowed:
		return fmt.Sprintf("more than %d objects that deploy others are deployed to the target", maxYieldedParents*g.start.MaxFollowed)
	case l.bytes > maxYieldedBytes:
		return fmt.Sprintf("more than %d MiB of objects are deployed to the target", maxYieldedBytes>>20)
	}
	return ""
}

func tooMuch(parent *manifest.Object, limit string) Result {
	return failure(parent, fmt.Sprintf("%s is not followed: %s", parent.Label(), limit),
		"Look for objects that deploy new copies of each other without end, or audit the cluster in parts.")
}

// unsettled replaces the last result of a parent that has had too many.
func unsettled(parent *manifest.Object, last Result) Result {
	result := failure(parent, fmt.Sprintf("what %s deploys is still changing after %d rounds", parent.Label(), maxRounds),
		"Look for charts that each react to the other's CRDs, or for a ConfigMap or Secret that is made from its own values.")
	result.Reads = last.Reads
	result.Destination = last.Destination
	result.Problems = append(result.Problems, last.Problems...)
	return result
}

func failure(parent *manifest.Object, message, help string) Result {
	return Result{Input: manifest.Input{Problems: []manifest.Problem{{
		Rule: manifest.RuleBuildFailed, Subject: parent.Label(), Message: message, Help: help, Lost: true,
		Location: parent.Origin.Locate(manifest.Spot{Path: manifest.Path{"metadata", "name"}}),
	}}}}
}
