package finding

import "github.com/manifest-audit/audit/internal/manifest"

// Charge is what one workload, claim, Service or application adds to each figure of a namespace.
type Charge struct {
	Namespace string             `json:"namespace"`
	Object    *manifest.Object   `json:"object"`
	Figures   map[Figure]Amounts `json:"figures"`
}

// UsageTable is the result of audit usage.
type UsageTable struct {
	Version int    `json:"version"`
	Figure  Figure `json:"figure"`
	// GroupBy is the label whose values name the rows. Without one, namespaces do.
	GroupBy string `json:"groupBy,omitempty"`
	// Keys are the columns. Each row and total has all of them, and no others.
	Keys    []string      `json:"keys"`
	Targets []TargetUsage `json:"targets"`
	// Undeployed are the targets that are left out, since they are no clusters.
	Undeployed []UndeployedTarget `json:"undeployed,omitempty"`
}

// TargetUsage is what one cluster reserves.
type TargetUsage struct {
	Target string `json:"target"`
	// Complete is false if a row is incomplete, or for a reason in Incomplete: those that no row shows.
	Complete   bool           `json:"complete"`
	Incomplete []manifest.Gap `json:"incomplete,omitempty"`
	Rows       []UsageRow     `json:"rows"`
	Total      Amounts        `json:"total"`
	// Nodes is nil if none are known.
	Nodes *Capacity `json:"nodes,omitempty"`
}

// UsageRow is what a namespace reserves, or all that has one value of a label.
type UsageRow struct {
	Name       string         `json:"name"`
	Complete   bool           `json:"complete"`
	Amounts    Amounts        `json:"amounts"`
	Incomplete []manifest.Gap `json:"incomplete,omitempty"`
}

// Capacity is what the nodes of all of a target's pools have together.
type Capacity struct {
	Count int `json:"count"`
	// CanGrow says that the target can get more nodes than these.
	CanGrow bool `json:"canGrow"`
	// Allocatable has those keys of the table that stand for a resource of the nodes.
	Allocatable Amounts `json:"allocatable"`
}
