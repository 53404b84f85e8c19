package scheduling

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// mostPods roughly bounds the pods of a case's workloads, and with them the search for an order in which to create them.
const mostPods = 20

// Class says how many of a workload's pods must have a place.
type Class int

// All pods of a Steady workload need a place, one of a Batch workload, and a Daemon has one on each node that it matches.
const (
	Steady Class = iota
	Batch
	Daemon
)

// Workload is a manifest that has a pod template.
type Workload struct {
	Kind, Namespace, Name string
	Template              corev1.PodTemplateSpec
	replicas              int
	strategy              appsv1.DeploymentStrategy
}

// String returns Kind/namespace/name.
func (w *Workload) String() string { return w.Kind + "/" + w.Namespace + "/" + w.Name }

// Class returns the workload's class.
func (w *Workload) Class() Class {
	switch {
	case w.Kind == "DaemonSet":
		return Daemon
	case w.replicas == 0 || w.Template.Spec.RestartPolicy == corev1.RestartPolicyNever || priority(&w.Template.Spec) < 0:
		return Batch
	default:
		return Steady
	}
}

// Pods returns how many pods must have a place, unless the workload is a Daemon.
func (w *Workload) Pods() int {
	if w.Class() == Batch {
		return 1
	}
	return w.replicas
}

// KeepsOldPods reports whether a rollout stops no old pod before a new one is ready.
func (w *Workload) KeepsOldPods() bool {
	if w.Kind != "Deployment" || w.strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return false
	}
	if w.strategy.RollingUpdate == nil {
		return w.replicas <= 3
	}
	return w.strategy.RollingUpdate.MaxUnavailable.IntValue() == 0
}

// Pod returns the pod that the workload's controller makes from a revision of the template. It has no name yet.
func (w *Workload) Pod(revision int) *corev1.Pod {
	template := w.Template.DeepCopy()
	pod := &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace = w.Namespace
	if w.Kind == "Deployment" {
		pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = fmt.Sprint(w.Name, "-", revision)
	}
	return pod
}

func (d dice) drawWorkloads() {
	for i := range pick(d, 0, 0, 0, 1, 1, 2, 3) {
		w := &Workload{Kind: "DaemonSet", Namespace: pick(d, "shop", "ops"), Name: fmt.Sprint("agent", i)}
		w.Template = d.template(w.Name, "0", "100m", "100m", "250m", "500m", "1")
		d.Workloads = append(d.Workloads, w)
	}
	var apps []*Workload
	for i := range pick(d, 2, 3, 4, 4, 5, 5) {
		apps = append(apps, d.workload(fmt.Sprint("app", i)))
	}
	d.Workloads = append(d.Workloads, apps...)
	left := mostPods
	for _, w := range apps {
		if d.percent(map[focus]int{onAll: 50, onRoom: 8, onDomains: 85}[d.focus]) {
			d.relate(w)
		}
		if w.replicas > 1 && d.percent(60) {
			w.replicas = d.tightReplicas(w)
		}
		w.replicas = min(w.replicas, max(left, 1))
		left -= w.replicas
	}
}

func (d dice) workload(name string) *Workload {
	w := &Workload{Namespace: pick(d, "shop", "shop", "shop", "ops"), Name: name, replicas: 1}
	w.Kind = pick(d, slices.Concat(slices.Repeat([]string{"Deployment"}, 10), []string{"StatefulSet", "StatefulSet", "StatefulSet", "Pod", "Job", "CronJob"})...)
	w.Template = d.template(name, map[focus][]string{
		onAll:     {"0", "100m", "250m", "500m", "500m", "750m", "1", "1500m", "2"},
		onRoom:    {"500m", "750m", "750m", "1", "1", "1200m", "1500m"},
		onDomains: {"0", "100m", "100m", "250m", "500m"},
	}[d.focus]...)
	switch w.Kind {
	case "Job", "CronJob":
		w.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	case "Pod":
		w.Template.Spec.RestartPolicy = pick(d, corev1.RestartPolicyAlways, corev1.RestartPolicyNever)
	default:
		w.replicas = pick(d, 0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 5, 6)
	}
	if w.Kind == "Deployment" && d.percent(60) {
		w.strategy = pick(d, rolling(1, 0), rolling(1, 0), rolling(1, 0), rolling(1, 0), rolling(2, 0), rolling(0, 1), rolling(1, 1),
			appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType})
	}
	return w
}

// tightReplicas returns a number of pods near to that at which a workload's verdict may turn.
func (d dice) tightReplicas(w *Workload) int {
	spec := &w.Template.Spec
	switch {
	case spec.Affinity != nil && spec.Affinity.PodAntiAffinity != nil:
		return max(1, d.domains(w, spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].TopologyKey))
	case len(spec.TopologySpreadConstraints) > 0:
		c := spec.TopologySpreadConstraints[0]
		return max(1, d.domains(w, c.TopologyKey)*int(c.MaxSkew)+d.IntN(3))
	default:
		return max(1, d.domains(w, host)+pick(d, 0, 0, 1))
	}
}

// domains counts the values of a label on the nodes that a workload matches.
func (d dice) domains(w *Workload, key string) int {
	pod, values := w.Pod(1), map[string]bool{}
	for _, node := range d.Nodes {
		if value, has := node.Labels[key]; has && Selects(pod, node.Node) && Tolerates(pod, node.Node) {
			values[value] = true
		}
	}
	return len(values)
}

func rolling(surge, unavailable int32) appsv1.DeploymentStrategy {
	return appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{
		MaxSurge: new(intstr.FromInt32(surge)), MaxUnavailable: new(intstr.FromInt32(unavailable)),
	}}
}

// drawForeign puts pods on the Node objects. They pass no filter, so they may take more than a node has.
func (d dice) drawForeign() {
	for _, node := range d.Nodes {
		if node.madeUp {
			continue
		}
		for i := range pick(d, 0, 0, 0, 1, 1, 2) {
			w := &Workload{Namespace: pick(d, "shop", "ops"), Name: "legacy", Template: d.template("legacy", "0", "250m", "500m", "1", "1500m")}
			pod := w.Pod(1)
			pod.Name = fmt.Sprint("legacy-", node.Name, "-", i)
			pod.Spec.NodeName = node.Name
			pod.Spec.NodeSelector = nil
			pod.Spec.Affinity = nil
			if d.percent(20) {
				term := d.term(w, pick(d, d.otherApp(), d.otherApp(), labels.Set{"tier": "web"}))
				// The API server has merged these into the selector of a pod that runs.
				term.MatchLabelKeys, term.MismatchLabelKeys = nil, nil
				pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{term}}}
			}
			pod.Spec.Priority = new(priority(&pod.Spec))
			pod.Status.Phase = corev1.PodRunning
			d.Foreign = append(d.Foreign, pod)
		}
	}
}
