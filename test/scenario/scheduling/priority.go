package scheduling

import (
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Polite is a PriorityClass whose pods preempt none.
const Polite = "polite"

// PriorityClasses are those of every case.
func PriorityClasses() []*schedulingv1.PriorityClass {
	class := func(name string, value int32, policy corev1.PreemptionPolicy) *schedulingv1.PriorityClass {
		return &schedulingv1.PriorityClass{
			TypeMeta:   metav1.TypeMeta{APIVersion: "scheduling.k8s.io/v1", Kind: "PriorityClass"},
			ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value, PreemptionPolicy: &policy,
		}
	}
	return []*schedulingv1.PriorityClass{
		class("spare", -10, corev1.PreemptLowerPriority),
		class("low", 10, corev1.PreemptLowerPriority),
		class("high", 1000, corev1.PreemptLowerPriority),
		class(Polite, 500, corev1.PreemptNever),
	}
}

func priority(spec *corev1.PodSpec) int32 {
	for _, class := range PriorityClasses() {
		if class.Name == spec.PriorityClassName {
			return class.Value
		}
	}
	return 0
}

// CanPreempt reports whether the workload's pods may take the place of another pod.
func (w *Workload) CanPreempt(pod *corev1.Pod) bool {
	return w.Template.Spec.PriorityClassName != Polite && priority(&w.Template.Spec) > priority(&pod.Spec)
}
