package scheduling

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// DaemonPod returns the pod that a DaemonSet's controller makes for a node, or nil if it makes none. Of the tolerations
// that the controller adds, it has those for which a taint is ever drawn.
func (w *Workload) DaemonPod(node *corev1.Node) *corev1.Pod {
	pod := w.Pod(1)
	for _, key := range []string{corev1.TaintNodeUnschedulable, corev1.TaintNodeMemoryPressure} {
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
	}
	if !Selects(pod, node) || !Tolerates(pod, node) {
		return nil
	}
	byName := corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node.Name}}
	pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{byName}}},
	}}}
	return pod
}

// Selects reports whether a node passes a pod's node selector and required node affinity.
func Selects(pod *corev1.Pod, node *corev1.Node) bool {
	matches, err := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
	return matches && err == nil
}

// Tolerates reports whether a pod tolerates each taint of a node that keeps pods away.
func Tolerates(pod *corev1.Pod, node *corev1.Node) bool {
	keepsAway := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	_, found := helpers.FindMatchingUntoleratedTaint(klog.Background(), node.Spec.Taints, pod.Spec.Tolerations, keepsAway, false)
	return !found
}
