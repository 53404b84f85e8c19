package scheduling

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// template draws a pod that requests one of the amounts of cpu, and has no constraint on other pods.
func (d dice) template(app string, cpus ...string) corev1.PodTemplateSpec {
	own := map[string]string{"app": app, "tier": pick(d, "web", "db")}
	if d.percent(60) {
		own["version"] = pick(d, "v1", "v2")
	}
	spec := corev1.PodSpec{Containers: []corev1.Container{d.container("main", cpus...)}, Tolerations: d.tolerations()}
	if d.percent(20) {
		first := d.container("first", "0", "100m", "250m", "1")
		if d.percent(60) {
			first.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		spec.InitContainers = []corev1.Container{first}
	}
	if d.sometimes(25) {
		d.addPort(&spec)
	}
	if d.sometimes(18) {
		spec.NodeSelector = pick(d, map[string]string{"disk": "ssd"}, map[string]string{"disk": "ssd"}, map[string]string{zone: "a"}, map[string]string{corev1.LabelOSStable: "linux"})
	}
	if d.sometimes(18) {
		spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: d.nodeSelector()}}
	}
	if d.ranked {
		spec.PriorityClassName = pick(d, "", "", "", "low", "low", "high", "high", "high", Polite)
		// A negative priority makes a workload Batch, which takes the class to tell.
		if d.showsClasses && d.percent(10) {
			spec.PriorityClassName = "spare"
		}
	}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: own}, Spec: spec}
}

func (d dice) container(name string, cpus ...string) corev1.Container {
	requests, limits := corev1.ResourceList{}, corev1.ResourceList{}
	// A limit without a request is the request too.
	d.maybe(95, pick(d, requests, requests, requests, limits), corev1.ResourceCPU, cpus...)
	if d.focus != onDomains {
		d.maybe(60, requests, corev1.ResourceMemory, "256Mi", "512Mi", "512Mi", "1Gi", "1Gi", "2Gi", "3Gi")
		d.maybe(6, limits, gpu, "1", "1", "2", "3")
	}
	return corev1.Container{Name: name, Image: "app", Resources: corev1.ResourceRequirements{Requests: requests, Limits: limits}}
}

// addPort takes a port of the host, unless it falls to a plain init container.
func (d dice) addPort(spec *corev1.PodSpec) {
	port := corev1.ContainerPort{ContainerPort: pick[int32](d, 80, 80, 80, 443), Protocol: pick(d, "", "", corev1.ProtocolTCP, corev1.ProtocolUDP)}
	spec.HostNetwork = d.percent(30)
	if !spec.HostNetwork {
		port.HostPort = port.ContainerPort
		port.HostIP = pick(d, "", "", "", "0.0.0.0", "192.0.2.1", "192.0.2.2")
	}
	owner := &spec.Containers[0]
	if len(spec.InitContainers) > 0 && d.percent(75) {
		owner = &spec.InitContainers[0]
	}
	owner.Ports = []corev1.ContainerPort{port}
}

// tolerations never take in every NoExecute taint, so a test can keep a node to itself with one.
func (d dice) tolerations() []corev1.Toleration {
	if !d.percent(35) {
		return nil
	}
	return []corev1.Toleration{pick(d,
		corev1.Toleration{Key: "dedicated", Operator: corev1.TolerationOpExists},
		corev1.Toleration{Key: "dedicated", Value: "db"},
		corev1.Toleration{Key: "dedicated", Value: "db", Effect: corev1.TaintEffectNoSchedule},
		corev1.Toleration{Key: gpu, Operator: corev1.TolerationOpExists},
		corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
	)}
}

func (d dice) nodeSelector() *corev1.NodeSelector {
	selector := &corev1.NodeSelector{}
	for range pick(d, 1, 1, 2) {
		term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{pick(d,
			corev1.NodeSelectorRequirement{Key: zone, Operator: corev1.NodeSelectorOpIn, Values: []string{"a", "b"}},
			corev1.NodeSelectorRequirement{Key: zone, Operator: corev1.NodeSelectorOpNotIn, Values: []string{"a"}},
			corev1.NodeSelectorRequirement{Key: "disk", Operator: corev1.NodeSelectorOpNotIn, Values: []string{"hdd"}},
			corev1.NodeSelectorRequirement{Key: rack, Operator: corev1.NodeSelectorOpExists},
			corev1.NodeSelectorRequirement{Key: "pool", Operator: corev1.NodeSelectorOpDoesNotExist},
		)}}
		if d.percent(12) {
			term.MatchFields = []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpNotIn, Values: []string{"node-0"}}}
		}
		selector.NodeSelectorTerms = append(selector.NodeSelectorTerms, term)
	}
	return selector
}
