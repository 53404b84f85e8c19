package placement

import (
	"math"
	"math/bits"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The scheduler counts cpu in thousandths and the rest in whole units, each as an int64. Sums here stop at unlimited, so
// one that overflows is never taken for more than another.
const unlimited = math.MaxInt64

// defaultPods is the kubelet's default for maxPods.
const defaultPods = 110

// portPrefix starts the name of a host port, which is a resource of which each node has one. No other resource has a space.
const portPrefix = "host port "

func isPort(name corev1.ResourceName) bool { return strings.HasPrefix(string(name), portPrefix) }

func plus(a, b int64) int64 {
	if a > unlimited-b {
		return unlimited
	}
	return a + b
}

func times(a, b int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high != 0 || low > unlimited {
		return unlimited
	}
	return int64(low)
}

// minus stops at zero, and takes nothing from what is unlimited.
func minus(a, b int64) int64 {
	if a == unlimited {
		return a
	}
	return max(0, a-b)
}

// units rounds a quantity up to what the scheduler counts.
func units(name corev1.ResourceName, q resource.Quantity) int64 {
	scale := resource.Scale(0)
	if name == corev1.ResourceCPU {
		scale = resource.Milli
	}
	if q.Cmp(*resource.NewScaledQuantity(unlimited, scale)) >= 0 {
		return unlimited
	}
	return max(0, q.ScaledValue(scale))
}

// quantityOf is the reverse of units.
func quantityOf(name corev1.ResourceName, n int64) resource.Quantity {
	switch {
	case name == corev1.ResourceCPU:
		return *resource.NewMilliQuantity(n, resource.DecimalSI)
	case n%1024 == 0 && n%1_000_000 != 0 && isBytes(name), n%(1<<20) == 0 && isBytes(name):
		return *resource.NewQuantity(n, resource.BinarySI)
	default:
		return *resource.NewQuantity(n, resource.DecimalSI)
	}
}

func isBytes(name corev1.ResourceName) bool {
	return name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

// allocatable returns what a node has of a resource when it is empty.
func allocatable(n *corev1.Node, name corev1.ResourceName) int64 {
	if q, found := n.Status.Allocatable[name]; found {
		return units(name, q.DeepCopy())
	}
	switch {
	case name == corev1.ResourcePods:
		return defaultPods
	case name == corev1.ResourceEphemeralStorage:
		return unlimited
	case isPort(name):
		return 1
	default:
		return 0
	}
}
