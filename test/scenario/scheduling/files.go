package scheduling

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/manifest-audit/audit/test/scenario"
)

// The files of a case.
const (
	ConfigFile    = ".audit.yaml"
	SnapshotFile  = "cluster.yaml"
	WorkloadsFile = "workloads.yaml"
)

// Namespaces are those of every case.
func Namespaces() []*corev1.Namespace {
	var namespaces []*corev1.Namespace
	for _, name := range []string{"shop", "ops"} {
		namespaces = append(namespaces, &corev1.Namespace{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels.Set{"team": name}},
		})
	}
	return namespaces
}

// Files returns the case as a repository, by file name.
func (c *Case) Files() map[string][]byte {
	target := scenario.Map{"name": "trial", "paths": []string{WorkloadsFile}, "snapshots": []string{SnapshotFile}}
	if len(c.Pools) > 0 {
		target["nodePools"] = c.Pools
	}
	config := scenario.Map{"apiVersion": "audit.k8s.local/v1alpha1", "kind": "Audit", "spec": scenario.Map{"targets": []scenario.Map{target}}}

	// An input must hold some object.
	snapshot := stream(scenario.New("v1", "ServiceAccount", "shop", "default", nil).Fields)
	if c.showsClasses {
		snapshot = append(snapshot, stream(PriorityClasses()...)...)
	}
	if c.showsNamespaces {
		snapshot = append(snapshot, stream(Namespaces()...)...)
	}
	for _, node := range c.Nodes {
		if !node.madeUp {
			snapshot = append(snapshot, stream(node.Node)...)
		}
	}
	snapshot = append(snapshot, stream(c.Foreign...)...)

	var workloads, scalers []byte
	for _, w := range c.Workloads {
		workloads = append(workloads, stream(w.manifest().Fields)...)
		if w.Class() == Batch && w.replicas == 0 {
			scalers = append(scalers, stream(w.scalerFromZero().Fields)...)
		}
	}
	return map[string][]byte{ConfigFile: stream(config), SnapshotFile: snapshot, WorkloadsFile: append(workloads, scalers...)}
}

// WorkloadAt returns the workload on a line of WorkloadsFile.
func (c *Case) WorkloadAt(line int) *Workload { return c.Workloads[line/2-1] }

// stream writes each document as a separator and one line of JSON.
func stream[T any](documents ...T) []byte {
	var text []byte
	for _, document := range documents {
		line, err := json.Marshal(document)
		if err != nil {
			panic(err) // The documents are Kubernetes' own types, and JSON values.
		}
		text = fmt.Appendf(text, "---\n%s\n", line)
	}
	return text
}

func (w *Workload) scalerFromZero() *scenario.Object {
	spec := scenario.Map{
		"scaleTargetRef":  scenario.Map{"kind": w.Kind, "name": w.Name},
		"minReplicaCount": 0, "maxReplicaCount": 2, "triggers": []scenario.Map{{"type": "cron", "metadata": scenario.Map{}}},
	}
	return scenario.New("keda.sh/v1alpha1", "ScaledObject", w.Namespace, w.Name, scenario.Map{"spec": spec})
}

func (w *Workload) manifest() *scenario.Object {
	apiVersion := "apps/v1"
	spec := scenario.Map{"template": w.Template, "selector": metav1.LabelSelector{MatchLabels: labels.Set{"app": w.Name}}}
	switch w.Kind {
	case "Pod":
		return scenario.New("v1", w.Kind, w.Namespace, w.Name, scenario.Map{"metadata": scenario.Map{"labels": w.Template.Labels}, "spec": w.Template.Spec})
	case "Job":
		apiVersion, spec = "batch/v1", scenario.Map{"parallelism": 3, "template": w.Template}
	case "CronJob":
		job := scenario.Map{"spec": scenario.Map{"template": w.Template}}
		apiVersion, spec = "batch/v1", scenario.Map{"schedule": "0 3 * * *", "concurrencyPolicy": "Forbid", "jobTemplate": job}
	case "Deployment":
		spec["replicas"], spec["strategy"] = w.replicas, w.strategy
	case "StatefulSet":
		spec["replicas"] = w.replicas
	}
	return scenario.New(apiVersion, w.Kind, w.Namespace, w.Name, scenario.Map{"spec": spec})
}
