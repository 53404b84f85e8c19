package finding

import (
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// PlacementStatus says whether a workload's pods can be placed on the nodes.
type PlacementStatus string

// Fits has a witness, Unschedulable a proof, and PlacementUnknown neither.
const (
	Fits             PlacementStatus = "fits"
	Unschedulable    PlacementStatus = "unschedulable"
	PlacementUnknown PlacementStatus = "unknown"
)

// Placement is the verdict on one workload.
type Placement struct {
	Target   string          `json:"target"`
	Workload string          `json:"workload"`
	Status   PlacementStatus `json:"status"`
	Pods     int             `json:"pods"`
	// Most is how many of the pods the nodes can hold at best. Only an unschedulable workload has it, and no DaemonSet.
	Most *int `json:"most,omitempty"`
	// Reason is empty for a workload that fits.
	Reason string `json:"reason,omitempty"`
	// Nodes is the witness: how many of the pods each node holds.
	Nodes    map[string]int    `json:"nodes,omitempty"`
	Location manifest.Location `json:"location"`
}

// NodePool is what is requested on a group of nodes.
type NodePool struct {
	Target string `json:"target"`
	Name   string `json:"name"`
	// Nodes counts those that are always there, and those others that the witness needs. Allocatable is their sum.
	Nodes       int     `json:"nodes"`
	MaxNodes    int     `json:"maxNodes"`
	Allocatable Amounts `json:"allocatable"`
	Total       Amounts `json:"total"`
	// Complete is false if Total is a lower bound: some workload has no place in it, or is not seen.
	Complete bool `json:"complete"`
	// Elastic says that the target can get other nodes, so that no rollout, ceiling or loss was tested.
	Elastic bool `json:"elastic,omitempty"`
}

// ReasonContended is the reason of each member of a group that does not fit together.
const ReasonContended = "contended"

// These rules about placement are raised only in a target that declares its pools.
const (
	RuleUnschedulable      = "placement/unschedulable"
	RulePlacementAtCeiling = "placement/exceeded-at-ceiling"
)

// IsOfPlacement reports whether the finding holds pods against nodes. Its overrun is then of no namespace, quota or budget.
func (f *Finding) IsOfPlacement() bool { return strings.HasPrefix(f.Rule, "placement/") }

// IsOfGroup reports whether it is about workloads that do not fit together. Its resource is then only one of them.
func (f *Finding) IsOfGroup() bool {
	return f.IsOfPlacement() && strings.HasPrefix(f.Subject, "group ")
}
