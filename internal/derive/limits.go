package derive

import (
	"fmt"

	"github.com/manifest-audit/audit/internal/manifest"
)

// The limits of one Run.
const (
	maxDepth = 32
	// maxRounds bounds the times that the objects of one parent may change.
	maxRounds   = 10
	maxFollowed = 5_000
	maxYielded  = 500_000
)

// limitPassedBy says which limit one more parent would pass, or returns "".
func (g *graph) limitPassedBy(n *node) string {
	switch {
	case n.depth > maxDepth:
		return fmt.Sprintf("it is more than %d levels of owners deep", maxDepth)
	case len(g.active) >= maxFollowed:
		return fmt.Sprintf("the target has more than %d objects that deploy others", maxFollowed)
	}
	return ""
}

func yieldedLimit() string {
	return fmt.Sprintf("more than %d objects are deployed to the target", maxYielded)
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
