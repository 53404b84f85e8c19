package differential

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/manifest-audit/audit/test/scenario"
	"github.com/manifest-audit/audit/test/scenario/scheduling"
)

// beacon names a node and a pod on it, and the label by which they show how far the scheduler has read. The node has no
// topology key and a taint that no drawn pod tolerates, so no trial is changed by it.
const beacon = "beacon"

// schedulerPlane is a control plane with kube-scheduler. It never holds a Pending pod: each is offered alone, and taken
// back if it is refused. So there is no back-off to wait for, and nothing moves between two calls.
type schedulerPlane struct {
	*client
	// nodes and pods are what the cluster holds, by name, without the beacon. Every pod is bound.
	nodes map[string]bool
	pods  map[string]*corev1.Pod
	// serial makes names and marks that were never used.
	serial int
}

// decision is what the scheduler did with a pod.
type decision struct {
	// node is empty if the pod was refused, and message then says why.
	node, message string
	preempted     bool
}

func startScheduler(t *testing.T) *schedulerPlane {
	p := &schedulerPlane{client: startPlane(t), nodes: map[string]bool{}, pods: map[string]*corev1.Pod{}}
	for _, class := range scheduling.PriorityClasses() {
		must(t, p.do(http.MethodPost, "/apis/scheduling.k8s.io/v1/priorityclasses", class, nil))
	}
	for _, namespace := range scheduling.Namespaces() {
		must(t, p.do(http.MethodPost, "/api/v1/namespaces", namespace, nil))
		for _, class := range scheduling.PriorityClasses() {
			pod := beaconPod()
			pod.Namespace, pod.Spec.PriorityClassName = namespace.Name, class.Name
			must(t, p.await("admission to take pods", func() bool { return p.do(http.MethodPost, podsOf(pod)+"?dryRun=All", pod, nil) == nil }))
		}
	}
	must(t, p.do(http.MethodPost, "/api/v1/nodes", &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: beacon},
		Spec:       corev1.NodeSpec{Taints: []corev1.Taint{{Key: beacon, Effect: corev1.TaintEffectNoExecute}}},
		Status:     corev1.NodeStatus{Allocatable: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110")}},
	}, nil))
	lit := beaconPod()
	lit.Spec.NodeName = beacon
	must(t, p.await("the beacon", func() bool { return p.do(http.MethodPost, podsOf(lit), lit, nil) == nil }))
	// With the gate off, a pod's victims are gone by the time that its status names a node. The filters are the same.
	serve(p.ctx, t, p.dir, "kube-scheduler", "--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=5000", "--kube-api-burst=5000", "--feature-gates=SchedulerAsyncPreemption=false")
	must(t, p.awaitScheduler())
	return p
}

func beaconPod() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: beacon, Namespace: "default"},
		Spec: corev1.PodSpec{
			Containers:  []corev1.Container{{Name: "main", Image: "app"}},
			Tolerations: []corev1.Toleration{{Key: beacon, Operator: corev1.TolerationOpExists}},
		},
	}
}

func podsOf(pod *corev1.Pod) string { return "/api/v1/namespaces/" + pod.Namespace + "/pods" }

// awaitScheduler returns once the scheduler knows of every change to nodes and to bound pods. It reads each of the two in
// order, so it is enough to give the beacons a new mark, and to wait until a pod that needs both marks is bound.
func (p *schedulerPlane) awaitScheduler() error {
	p.serial++
	mark := map[string]string{beacon: strconv.Itoa(p.serial)}
	probe := beaconPod()
	for _, path := range []string{"/api/v1/nodes/" + beacon, podsOf(probe) + "/" + beacon} {
		if err := p.do(http.MethodPatch, path, scenario.Map{"metadata": scenario.Map{"labels": mark}}, nil); err != nil {
			return err
		}
	}
	probe.Spec.NodeSelector = mark
	probe.Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: beacon, LabelSelector: &metav1.LabelSelector{MatchLabels: mark}}},
	}}
	var failure error
	err := p.await("the scheduler", func() bool {
		decided, err := p.submit(probe)
		failure = errors.Join(err, p.deletePod(probe))
		return failure != nil || decided.node != ""
	})
	return errors.Join(failure, err)
}

// offer gives a pod a name and has the scheduler decide on it. It stays in the cluster only if it is bound.
func (p *schedulerPlane) offer(pod *corev1.Pod) (decision, error) {
	decided, err := p.submit(pod)
	if err != nil {
		return decided, err
	}
	if decided.node != "" {
		pod.Spec.NodeName = decided.node
		p.pods[pod.Name] = pod
		return decided, nil
	}
	if err := p.deletePod(pod); err != nil || !decided.preempted {
		return decided, err
	}
	// The scheduler does not try a pod again for minutes if only its victim's anti-affinity was in the way. A new one is
	// tried at once.
	if err := errors.Join(p.forgetVictims(), p.awaitScheduler()); err != nil {
		return decided, err
	}
	decided, err = p.offer(pod)
	decided.preempted = true
	return decided, err
}

// submit creates a pod under a new name, and watches it until the scheduler has tried it once.
func (p *schedulerPlane) submit(pod *corev1.Pod) (decision, error) {
	p.serial++
	pod.Name = fmt.Sprint("pod-", p.serial)
	version, err := p.createPod(pod)
	if err != nil {
		return decision{}, err
	}
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	query := fmt.Sprintf("?watch=true&fieldSelector=metadata.name=%s&resourceVersion=%s", pod.Name, version)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.server+podsOf(pod)+query, nil)
	if err != nil {
		return decision{}, err
	}
	request.Header.Set("Authorization", "Bearer "+p.token)
	response, err := p.http.Do(request)
	if err != nil {
		return decision{}, err
	}
	defer func() { _ = response.Body.Close() }()
	return readDecision(json.NewDecoder(response.Body))
}

func readDecision(events *json.Decoder) (decision, error) {
	for {
		var event struct{ Object corev1.Pod }
		if err := events.Decode(&event); err != nil {
			return decision{}, fmt.Errorf("wait for the scheduler's decision: %w", err)
		}
		pod := event.Object
		if pod.Spec.NodeName != "" {
			return decision{node: pod.Spec.NodeName}, nil
		}
		for _, condition := range pod.Status.Conditions {
			if condition.Reason == corev1.PodReasonUnschedulable {
				return decision{message: condition.Message, preempted: pod.Status.NominatedNodeName != ""}, nil
			}
		}
	}
}

// createPod returns the pod's resource version. No kubelet ends a pod, so it gets no grace: deleted, it is gone.
func (p *schedulerPlane) createPod(pod *corev1.Pod) (string, error) {
	pod.Spec.TerminationGracePeriodSeconds = new(int64(0))
	pod.Spec.AutomountServiceAccountToken = new(false)
	var created metav1.PartialObjectMetadata
	err := p.do(http.MethodPost, podsOf(pod), pod, &created)
	return created.ResourceVersion, err
}

func (p *schedulerPlane) deletePod(pod *corev1.Pod) error {
	delete(p.pods, pod.Name)
	return p.do(http.MethodDelete, podsOf(pod)+"/"+pod.Name, nil, nil)
}

// withdraw deletes a bound pod, and returns once the scheduler knows.
func (p *schedulerPlane) withdraw(pod *corev1.Pod) error {
	return errors.Join(p.deletePod(pod), p.awaitScheduler())
}

func (p *schedulerPlane) forgetVictims() error {
	var left metav1.PartialObjectMetadataList
	if err := p.do(http.MethodGet, "/api/v1/pods", nil, &left); err != nil {
		return err
	}
	maps.DeleteFunc(p.pods, func(name string, _ *corev1.Pod) bool {
		return !slices.ContainsFunc(left.Items, func(pod metav1.PartialObjectMetadata) bool { return pod.Name == name })
	})
	return nil
}

// holds reports whether a pod is bound.
func (p *schedulerPlane) holds(pod *corev1.Pod) bool { return p.pods[pod.Name] == pod }

// arrange leaves the cluster with these nodes, and those of the pods that name one of them. The pods pass no filter.
func (p *schedulerPlane) arrange(nodes []scheduling.Node, pods []*corev1.Pod) error {
	wanted := map[string]bool{}
	var errs []error
	for _, node := range nodes {
		wanted[node.Name] = true
		if !p.nodes[node.Name] {
			errs = append(errs, p.do(http.MethodPost, "/api/v1/nodes", withPin(node.Node), nil))
		}
	}
	for _, pod := range p.pods {
		if !wanted[pod.Spec.NodeName] || !slices.Contains(pods, pod) {
			errs = append(errs, p.deletePod(pod))
		}
	}
	for name := range p.nodes {
		if !wanted[name] {
			errs = append(errs, p.do(http.MethodDelete, "/api/v1/nodes/"+name, nil, nil))
		}
	}
	p.nodes = wanted
	for _, pod := range pods {
		if wanted[pod.Spec.NodeName] && !p.holds(pod) {
			_, err := p.createPod(pod)
			errs = append(errs, err)
			p.pods[pod.Name] = pod
		}
	}
	if len(errs) == 0 {
		return nil
	}
	return errors.Join(append(errs, p.awaitScheduler())...)
}

// pinOf is a resource that only one node has. Unlike nodeName it leaves every filter in force, and unlike a node selector
// it does not change which domains a spread constraint counts.
func pinOf(node string) corev1.ResourceName { return corev1.ResourceName("pin.example.com/" + node) }

func withPin(node *corev1.Node) *corev1.Node {
	node = node.DeepCopy()
	node.Status.Allocatable[pinOf(node.Name)] = resource.MustParse("1000")
	return node
}

func pinned(pod *corev1.Pod, node string) *corev1.Pod {
	pod = pod.DeepCopy()
	limits := corev1.ResourceList{pinOf(node): resource.MustParse("1")}
	pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "pin", Image: "app", Resources: corev1.ResourceRequirements{Limits: limits}})
	return pod
}
