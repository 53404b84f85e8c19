package config

import "github.com/manifest-audit/audit/internal/domain/placement"

// NodePoolsOf returns the pools of a target: its own, or else those of spec.
func (c *Config) NodePoolsOf(t Target) []placement.Pool {
	if len(t.NodePools) > 0 {
		return t.NodePools
	}
	return c.NodePools
}

func (d *decoder) nodePools(n node) []placement.Pool {
	pools, faults := placement.ReadPools(n.value, n.path)
	for _, fault := range faults {
		d.errs.Add(Place{d.origin, fault.Spot}, "%s", fault.Message)
	}
	return pools
}
