package finding

import "github.com/manifest-audit/audit/internal/manifest"

// Change says how a finding relates to the earlier run.
type Change string

// A finding is Worse when the earlier run had its id with a smaller excess, or when what it hides has changed.
const (
	New       Change = "new"
	Worse     Change = "worse"
	Unchanged Change = "unchanged"
)

// Comparison is what moved since a base revision or a baseline report.
type Comparison struct {
	// Base names what the run was compared with.
	Base              string             `json:"base"`
	Changes           []SumChange        `json:"changes"`
	SidecarChanges    []SidecarChange    `json:"sidecarChanges"`
	ConstraintChanges []ConstraintChange `json:"constraintChanges"`
	// UnknownChanges are the edits whose effect on the sums is not counted.
	UnknownChanges []UnknownChange `json:"unknownChanges"`
	// WorkloadChanges are the workloads that were added or removed, whether or not a total moved.
	WorkloadChanges []WorkloadChange `json:"workloadChanges"`
	// RemovedLimits are the quotas that are gone, or that lost keys.
	RemovedLimits []RemovedLimit `json:"removedLimits"`
	// CeilingChanges are the ceilings that moved otherwise than their totals show.
	CeilingChanges []SumChange `json:"ceilingChanges"`
	// Uncertain are the sums that fell because the change made them incomplete, or by an update that is refused.
	// They are no saving, so not in Changes.
	Uncertain []SumChange `json:"uncertain"`
	// LimitChanges are the sums that stayed while their limit moved.
	LimitChanges []SumChange `json:"limitChanges"`
	// ScopedChanges are the quotas with scopes whose limit moved, or whose use moved otherwise than the total shows.
	ScopedChanges []SumChange `json:"scopedChanges"`
	// PoolChanges are the tenant pools whose use or budget moved. One that is a single namespace is listed as that.
	PoolChanges []SumChange `json:"poolChanges"`
	// ClusterQuotaChanges are the cluster quotas whose use or limit moved.
	ClusterQuotaChanges []SumChange `json:"clusterQuotaChanges"`
	// NodePoolChanges are the node pools of which more or less is requested, or allocatable.
	NodePoolChanges []SumChange `json:"nodePoolChanges"`
	// RemovedTargets are the earlier targets that have no counterpart. Nothing in them is a change or is fixed.
	RemovedTargets []string `json:"removedTargets"`
	// Regrouped are the targets whose files were divided by following Flux on one side only, so that their sums are of
	// other objects than before.
	Regrouped []string `json:"regrouped,omitempty"`
	// Fixed are the earlier findings that are gone.
	Fixed []Finding `json:"fixed"`
	// Unchecked are the earlier findings that are gone although their cause is not.
	Unchecked []Unchecked `json:"unchecked"`
}

// UnknownChange is an object that a change touches, itself or through what it is made from, and that leaves a sum incomplete.
type UnknownChange struct {
	Target string `json:"target"`
	// Resource is Kind/namespace/name, or a file where no object could be read or built.
	Resource string `json:"resource"`
	Change   Fate   `json:"change"`
	// Reason and Message are those of its gap. AtBase says that only the base has one.
	Reason   string            `json:"reason"`
	Message  string            `json:"message"`
	AtBase   bool              `json:"atBase,omitempty"`
	Location manifest.Location `json:"location"`
}

// WorkloadChange is a workload or application that only one side has.
type WorkloadChange struct {
	Target    string            `json:"target"`
	Namespace string            `json:"namespace"`
	Resource  string            `json:"resource"`
	Change    Fate              `json:"change"`
	Location  manifest.Location `json:"location"`
}

// RemovedLimit is a quota that was removed, or changed to limit less.
type RemovedLimit struct {
	Target string `json:"target"`
	// Namespace is empty for a cluster quota.
	Namespace string `json:"namespace"`
	Resource  string `json:"resource"`
	Change    Fate   `json:"change"`
	// Keys are those that it limited, and that no other quota has taken over.
	Keys     []string          `json:"keys"`
	Location manifest.Location `json:"location"`
}

// Unchecked is an earlier finding whose check no longer runs.
type Unchecked struct {
	Finding
	Why Why `json:"why"`
}

// Why says why something that is gone from the report is neither fixed nor saved.
type Why string

// The reasons.
const (
	NoLongerLimited Why = "no longer limited"
	NoLongerAudited Why = "no longer audited"
	Unknown         Why = "unknown"
	// Refused is for a sum that falls by an update which the cluster will not apply. Its Causes are those objects.
	Refused Why = "refused"
)

// SumChange is one key of one namespace whose total moved.
type SumChange struct {
	Target    string `json:"target"`
	Namespace string `json:"namespace"`
	Key       string `json:"key"`
	Before    string `json:"before"`
	After     string `json:"after"`
	// Figure is set if the figures are no totals.
	Figure Figure `json:"figure,omitempty"`
	// Pool says that the figures are what the tenant pool of Namespace reserves and carves out.
	Pool bool `json:"pool,omitempty"`
	// Quota names the quota with scopes that the figures are of.
	Quota string `json:"quota,omitempty"`
	// ClusterQuota names the cluster quota that the figures are of. Namespace is then empty.
	ClusterQuota string `json:"clusterQuota,omitempty"`
	// NodePool names the node pool that the figures are of. Namespace is then empty, and the limit is what is allocatable.
	NodePool string `json:"nodePool,omitempty"`
	// Limit and LimitBefore are the tightest limit on the key, where there is one.
	Limit       string `json:"limit,omitempty"`
	LimitBefore string `json:"limitBefore,omitempty"`
	// Incomplete and IncompleteBefore mark a figure as a lower bound. A fall to a lower bound is no saving.
	Incomplete       bool `json:"incomplete,omitempty"`
	IncompleteBefore bool `json:"incompleteBefore,omitempty"`
	// HasOnlyOldGaps says that the change has no part in why the sum is incomplete.
	HasOnlyOldGaps bool `json:"-"`
	// Why is set on a sum among Uncertain.
	Why Why `json:"why,omitempty"`
	// Causes are the contributors that moved, the largest move first.
	Causes []Cause `json:"causes,omitempty"`
}

// Cause is one contributor's part in a SumChange.
type Cause struct {
	Resource string `json:"resource"`
	Before   string `json:"before"`
	After    string `json:"after"`
	// Message follows "because": Deployment/web went from 4 to 8 replicas, each with a 100m proxy sidecar.
	Message string `json:"message"`
}

// SidecarChange is a sidecar that was added (Before is nil), removed (After is nil) or resized.
type SidecarChange struct {
	Target    string `json:"target"`
	Workload  string `json:"workload"`
	Container string `json:"container"`
	Before    *Size  `json:"before"`
	After     *Size  `json:"after"`
}

// Size is a container's resources.
type Size struct {
	Requests Amounts `json:"requests"`
	Limits   Amounts `json:"limits"`
}

// ConstraintChange is a constraint that was added (Before is nil), removed (After is nil) or has another result.
type ConstraintChange struct {
	Target string      `json:"target"`
	Name   string      `json:"name"`
	Before *Constraint `json:"before"`
	After  *Constraint `json:"after"`
}
