package finding

// FormulaTable is what an expression would do as one amount of a sidecar. It is the JSON of audit calc --against.
type FormulaTable struct {
	Expression string `json:"expression"`
	// Key is the amount that the expression gives, such as requests.cpu.
	Key string `json:"key"`
	// SidecarSet and Container are empty if the expression sizes one more sidecar in every workload.
	SidecarSet string `json:"sidecarSet,omitempty"`
	Container  string `json:"container,omitempty"`
	// Replaces is the expression that the container has for Key, if it has one.
	Replaces string `json:"replaces,omitempty"`
	// WasFixed says that the container has fixed resources, of which cpu and memory were made constant expressions.
	WasFixed   bool               `json:"wasFixed,omitempty"`
	Workloads  []FormulaWorkload  `json:"workloads"`
	Namespaces []FormulaNamespace `json:"namespaces"`
}

// These stand in a FormulaWorkload for an amount that is no quantity.
const (
	// SizeNone says that the sidecar is not injected.
	SizeNone = "none"
	// SizeUnset says that the sidecar has no such request or limit.
	SizeUnset = "unset"
	// SizeUnknown says that the amount rests on what is not known yet, or that the pod cannot be sized.
	SizeUnknown = "unknown"
)

// FormulaWorkload is the sidecar of one workload.
type FormulaWorkload struct {
	Target   string `json:"target"`
	Workload string `json:"workload"`
	// Container is empty if the pod cannot be sized, and for a sidecar that the expression adds.
	Container string `json:"container,omitempty"`
	// Pods is nil if their number is unknown.
	Pods *int64 `json:"pods,omitempty"`
	// Before and After are the amount in one pod: a quantity, or SizeNone, SizeUnset or SizeUnknown.
	Before string `json:"before"`
	After  string `json:"after"`
	// Working is nil if the pod cannot be sized.
	Working *SidecarWorking `json:"working,omitempty"`
}

// FormulaNamespace is a namespace's total of the key.
type FormulaNamespace struct {
	Target    string `json:"target"`
	Namespace string `json:"namespace"`
	Before    string `json:"before"`
	After     string `json:"after"`
	// IncompleteBefore and Incomplete mark a figure as a lower bound, and Reasons say why After is one.
	IncompleteBefore bool     `json:"incompleteBefore,omitempty"`
	Incomplete       bool     `json:"incomplete,omitempty"`
	Reasons          []string `json:"reasons,omitempty"`
	// Quotas are those that limit the key.
	Quotas []FormulaQuota `json:"quotas,omitempty"`
}

// FormulaQuota is what a quota is charged with the expression. One with scopes sees only a part of its namespace.
type FormulaQuota struct {
	Name string `json:"name"`
	Used string `json:"used"`
	Hard string `json:"hard"`
}
