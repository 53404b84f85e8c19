package usage

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
)

// capacity adds up a target's node pools. It is nil if they have no node.
func capacity(pools []finding.NodePool, keys []string) *finding.Capacity {
	nodes := &finding.Capacity{Allocatable: finding.Amounts{}}
	for _, pool := range pools {
		nodes.Count += pool.Nodes
		nodes.CanGrow = nodes.CanGrow || pool.Elastic || pool.MaxNodes > pool.Nodes
	}
	if nodes.Count == 0 {
		return nil
	}
	for _, key := range keys {
		name := strings.TrimPrefix(strings.TrimPrefix(key, requests), limits)
		if amount, known := allocatable(pools, name); known {
			nodes.Allocatable[key] = amount
		}
	}
	return nodes
}

// allocatable returns what the pools have of a resource.
func allocatable(pools []finding.NodePool, name string) (amount string, known bool) {
	// Every node has these, so a pool that does not give one leaves the sum unknown. Of any other it has none.
	isOnEveryNode := slices.Contains([]string{"cpu", "memory", "ephemeral-storage", "pods"}, name)
	total := parsed("0")
	for _, pool := range pools {
		amount, given := pool.Allocatable[name]
		if given {
			total = quantity.Add(total, parsed(amount))
		} else if isOnEveryNode && pool.Nodes > 0 {
			return "", false
		}
	}
	return quantity.Format(total), !total.IsZero()
}
