package finding

// Sidecar is the size of one container that a SidecarSet injects into one workload's pods.
type Sidecar struct {
	Target string `json:"target"`
	// Workload is Kind/namespace/name.
	Workload   string `json:"workload"`
	Container  string `json:"container"`
	SidecarSet string `json:"sidecarSet"`
	// Init says that the container is injected among the init containers.
	Init     bool    `json:"init,omitempty"`
	Requests Amounts `json:"requests"`
	Limits   Amounts `json:"limits"`
	// Unknown lists the amounts, such as limits.memory, that are sized from a value which is not known yet.
	Unknown []string `json:"unknown,omitempty"`
}
