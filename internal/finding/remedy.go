package finding

import "github.com/manifest-audit/audit/internal/manifest"

// Remedy is the two ways out of an overrun in one target.
type Remedy struct {
	// Lower takes replicas away, and Raise lifts the limits.
	Lower, Raise Option
	// Target and Namespace say where the workload is that Lower is about.
	Target, Namespace string
}

// Option is one way out. It has either plans, the best first, or the reason why there is none.
type Option struct {
	Plans  []Plan
	WhyNot string
	// Together, if it is set, returns the plans for the case that other workloads take their replicas from the same value.
	// Only a fix can afford to ask where values are written.
	Together func(isOneValue func(a, b Setting) bool) []Plan
}

// Plan is a few fields to change. Nothing has verified it yet.
type Plan struct {
	// Description is in the imperative: lower Deployment/shop/web from 8 to 7 replicas.
	Description string
	Settings    []Setting
}

// Setting puts the text New in place of Old, which is a value or key of an object, or a part of one.
type Setting struct {
	Object   *manifest.Object
	Spot     manifest.Spot
	Old, New string
}

// Price is what a workload would be charged.
type Price struct {
	// Pod is the charge of one pod, sidecars included.
	Pod Amounts
	// Headroom is how many more pods must be admitted for a rollout to finish.
	Headroom int64
	// Errors counts the errors that the workload has on its own, such as a LimitRange's refusal.
	Errors int
}

// Pricer evaluates a workload of one target again, as if it were another value. It is not safe for concurrent use.
type Pricer func(workload *manifest.Object, value manifest.Value) (Price, bool)
