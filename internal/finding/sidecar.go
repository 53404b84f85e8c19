package finding

import "strings"

// Sidecar is the size of one container that a webhook injects into one workload's pods.
type Sidecar struct {
	Target string `json:"target"`
	// Workload is Kind/namespace/name.
	Workload  string `json:"workload"`
	Container string `json:"container"`
	// Injector is dapr, istio, kruise, linkerd, opentelemetry or vault. SidecarSet is empty but for kruise.
	Injector   string `json:"injector"`
	SidecarSet string `json:"sidecarSet"`
	// FromSnapshot says that the SidecarSet is a snapshot's, and not among the manifests.
	FromSnapshot bool `json:"fromSnapshot,omitempty"`
	// Configuration is the Kind/namespace/name from which another injector's sizes were read, if any.
	Configuration string `json:"configuration,omitempty"`
	// Trigger is the Kind/namespace/name that asks for the container, unless the workload does.
	Trigger string `json:"trigger,omitempty"`
	// Init says that the container is injected among the init containers.
	Init bool `json:"init,omitempty"`
	// Assumed says that it has its project's default size, for want of the configuration.
	Assumed  bool    `json:"assumed,omitempty"`
	Requests Amounts `json:"requests"`
	Limits   Amounts `json:"limits"`
	// Unknown lists the amounts, such as limits.memory, that are sized from a value which is not known yet.
	Unknown []string `json:"unknown,omitempty"`
	// Working has an entry for each amount that an expression gives.
	Working []SidecarWorking `json:"working,omitempty"`
}

// SidecarWorking shows how one amount of a sidecar comes about.
type SidecarWorking struct {
	// Key is the amount, such as requests.cpu.
	Key string `json:"key"`
	// Containers are the targets, whose amounts Mode, sum or max, makes into Aggregate.
	Containers []string `json:"containers"`
	Mode       string   `json:"mode"`
	// Aggregate and Result are empty if the expression is skipped, or if a target's amount is not known yet.
	Aggregate string `json:"aggregate,omitempty"`
	// Expression is cut short if it is long.
	Expression string `json:"expression"`
	Result     string `json:"result,omitempty"`
	// Unlimited names a target that has no such limit, for which the expression is skipped.
	Unlimited string `json:"unlimited,omitempty"`
}

// SizedBy returns the label of the object that sizes the container, or "".
func (s Sidecar) SizedBy() string {
	if s.SidecarSet != "" {
		return "SidecarSet/" + s.SidecarSet
	}
	return s.Configuration
}

// Amount returns the amount of a key such as requests.cpu, or "" if it is unset or unknown.
func (s Sidecar) Amount(key string) string {
	if name, isLimit := strings.CutPrefix(key, "limits."); isLimit {
		return s.Limits[name]
	}
	return s.Requests[strings.TrimPrefix(key, "requests.")]
}
