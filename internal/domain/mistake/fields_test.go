package mistake

import (
	"fmt"
	"strings"
	"testing"
)

func TestSlips(t *testing.T) {
	checkExamples(t, []example{
		{"another case, though the field is set", deployment("hostname: a, hostName: b"), "misspelt-field POD.hostName > POD.hostname"},
		{"snake case", deployment("dns_policy: None"), "misspelt-field POD.dns_policy > POD.dnsPolicy"},
		{"one edit", deployment("volume: []"), "misspelt-field POD.volume > POD.volumes"},
		{"one edit from a field that is set", deployment("subdomain: a, subdomains: [b]"), "unknown-field POD.subdomains"},
		{"one edit from a short name", deployment("containers: [{envs: []}]"), "unknown-field POD.containers[0].envs"},
		{"too deep in a list", deployment("containers: [{ports: [{image: a}]}]"), "misspelt-field POD.containers[0].ports[0].image > POD.containers[0].image"},
		{"too deep in a pod", deployment("paused: true"), "misspelt-field POD.paused > spec.paused"},
		{"two levels too deep", deployment("containers: [{paused: true}]"), "unknown-field POD.containers[0].paused"},
		{"too shallow", deployment("containers: [{}], tty: true"), "misspelt-field POD.tty > POD.containers[0].tty"},
		{"above the template", object("apps/v1", "Deployment", "spec: {volumes: []}"), "misspelt-field spec.volumes > POD.volumes"},
		{
			"above a job's template", object("batch/v1", "CronJob", "spec: {backoffLimit: 1}"),
			"misspelt-field spec.backoffLimit > spec.jobTemplate.spec.backoffLimit",
		},
		{"a field of the status", object("apps/v1", "Deployment", "readyReplicas: 1"), "unknown-field readyReplicas"},
		{"out of an empty map", object("v1", "ConfigMap", "data: null, mode: a"), "misspelt-field mode > data"},
		{"out of the nearest map", "{apiVersion: v1, kind: Service, metadata: {name: a, labels: {}, annotations: {}, a/b: c}}", "misspelt-field metadata.a/b > metadata.annotations"},
		{"beside a map that has keys", object("v1", "ConfigMap", "data: {a: b}, mode: a"), "unknown-field mode"},
		{"nothing below an unknown key", deployment("extras: {Containers: []}"), "unknown-field POD.extras"},
		{"null, status and sops", object("v1", "Pod", "Spec: null, status: {a: b}, sops: {a: b}"), ""},
		{"a variable", deployment(`"${FIELD}": a`), ""},
		{"a directive that no patch has used up", deployment("$patch: replace"), "unknown-field POD.$patch"},
		{"a value of the wrong type", deployment("containers: {Name: a}, hostname: {a: b}"), ""},
		{"the core group written out", object("/v1", "ConfigMap", "Data: {}"), "misspelt-field Data > data"},
		{"the top of a CRD", object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "Spec: {}"), "misspelt-field Spec > spec"},
		{"a version of a CRD", crd("example.com", "Backup", "{name: v1, Served: true}"), "misspelt-field spec.versions[0].Served > spec.versions[0].served"},
		{
			"the names of a CRD", object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "spec: {names: {shortnames: [b]}}"),
			"misspelt-field spec.names.shortnames > spec.names.shortNames",
		},
		{"the schema of a CRD", crd("example.com", "Backup", version1("size: {Type: integer, readOnly: true}")), ""},
		{
			"an APIService", object("apiregistration.k8s.io/v1", "APIService", "spec: {versionPriority: 1, service: {Port: 443}}"),
			"misspelt-field spec.service.Port > spec.service.port",
		},
	})
}

func TestWhatMarks(t *testing.T) {
	autoscaler := func(spec string) string {
		return object("autoscaling/v2", "HorizontalPodAutoscaler", "spec: {"+spec+"}")
	}
	checkExamples(t, []example{
		{"any key of a LimitRange", object("v1", "LimitRange", "spec: {limits: [{floor: {}}]}"), "unknown-field spec.limits[0].floor !shop"},
		{"hard beside spec", object("v1", "ResourceQuota", "hard: {}"), "misspelt-field hard > spec.hard !shop"},
		{"outside a quota's spec", object("v1", "ResourceQuota", "owner: a"), "unknown-field owner"},
		{"a slip in a claim", object("v1", "PersistentVolumeClaim", "spec: {volumemode: a}"), "misspelt-field spec.volumemode > spec.volumeMode !shop"},
		{"no slip in a claim", object("v1", "PersistentVolumeClaim", "spec: {tier: a}"), "unknown-field spec.tier"},
		{"an autoscaler", autoscaler("minReplica: 1"), "misspelt-field spec.minReplica > spec.minReplicas !shop"},
		{"its behavior", autoscaler("behavior: {scaleup: {}}"), "misspelt-field spec.behavior.scaleup > spec.behavior.scaleUp"},
		{"a count in its behavior", autoscaler("behavior: {minReplicas: 1}"), "misspelt-field spec.behavior.minReplicas > spec.minReplicas !shop"},
		{"a listed field", deployment("nodeselector: {}"), "misspelt-field POD.nodeselector > POD.nodeSelector !shop"},
		{"below a listed field", deployment("tolerations: [{Key: a}]"), "misspelt-field POD.tolerations[0].Key > POD.tolerations[0].key !shop"},
		{"out of a listed map", deployment("nodeSelector: null, zone: a"), "misspelt-field POD.zone > POD.nodeSelector !shop"},
		{"a Service's type", object("v1", "Service", "spec: {ports: [{type: a}]}"), "misspelt-field spec.ports[0].type > spec.type !shop"},
		{"a Service's ports", object("v1", "Service", "spec: {port: 80}"), "misspelt-field spec.port > spec.ports"},
		{"the metadata", "{apiVersion: v1, kind: ConfigMap, Metadata: {name: a, namespace: shop}}", "misspelt-field Metadata > metadata !default !shop"},
		{"the namespace", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namepsace: shop}}", "misspelt-field metadata.namepsace > metadata.namespace !default !shop"},
		{"a namespace that is ignored", "{apiVersion: v1, kind: Node, metadata: {name: a}, namespace: shop}", "misspelt-field namespace > metadata.namespace"},
		{"a Reservation", object("audit.k8s.local/v1alpha1", "Reservation", "spec: {Let: [], workloads: [{any: a}]}"), "misspelt-field spec.Let > spec.let !*"},
	})
}

func TestCustomResources(t *testing.T) {
	const size = "size: {type: integer}"
	backup := func(spec string) string { return object("example.com/v1", "Backup", "spec: {"+spec+"}") }
	defined := func(properties string) string { return crd("example.com", "Backup", version1(properties)) }
	reservation := func(exempt bool) string {
		return object("audit.k8s.local/v1alpha1", "Reservation", fmt.Sprintf("spec: {group: example.com, kind: Backup, exempt: %t}", exempt))
	}
	const open = "x-kubernetes-preserve-unknown-fields: true, "
	const inner = "type: object, properties: {b: {type: object, properties: {" + size + "}}}"
	checkExamples(t, []example{
		{"not counted", defined(size) + backup("Size: 1"), "misspelt-field spec.Size > spec.size"},
		{"counted by a Reservation", defined(size) + reservation(false) + backup("Size: 1"), "misspelt-field spec.Size > spec.size !shop"},
		{"exempt", defined(size) + reservation(true) + backup("Size: 1"), "misspelt-field spec.Size > spec.size"},
		{
			"counted by its kind", crd("postgresql.cnpg.io", "Cluster", version1(size)) + object("postgresql.cnpg.io/v1", "Cluster", "spec: {Size: 1}"),
			"misspelt-field spec.Size > spec.size !shop",
		},
		{"the last CRD", strings.Replace(defined(size), "name: Backup.", "name: old.", 1) + defined("Size: {type: integer}") + backup("Size: 1"), ""},
		{"below an open mapping", defined("a: {"+open+inner+"}") + backup("a: {B: 1, b: {Size: 1}}"), "misspelt-field spec.a.b.Size > spec.a.b.size"},
		{"an open list", defined("a: {"+open+"type: array, items: {"+inner+"}}") + backup("a: [{B: 1}]"), ""},
		{"no properties", defined("a: {type: object}") + backup("a: {b: 1}"), ""},
		{"the values of a map", defined("a: {type: object, additionalProperties: {"+inner+"}}") + backup("a: {any: {B: {}}}"), "misspelt-field spec.a.any.B > spec.a.any.b"},
		{"no CRD", backup("Size: 1"), ""},
		{"a kro instance", defined(size) + backup("Size: 1") + object("kro.run/v1alpha1", "ResourceGraphDefinition", "spec: {schema: {group: example.com, kind: Backup}}"), ""},
	})
}

func TestKindsWithNoSchema(t *testing.T) {
	rollout := func(spec string) string { return object("argoproj.io/v1alpha1", "Rollout", "spec: {"+spec+"}") }
	checkExamples(t, []example{
		{"near a field that is read", rollout("Replicas: 2"), "unknown-field spec.Replicas > spec.replicas !shop"},
		{"beside that field", rollout("Replicas: 2, replicas: 2"), ""},
		{"any other key", rollout("analysis: {}, containers: []"), ""},
		{"a SidecarSet", object("apps.kruise.io/v1alpha1", "SidecarSet", "spec: {initContainer: []}"), "unknown-field spec.initContainer > spec.initContainers !*"},
		{"a Kruise kind that is not read", object("apps.kruise.io/v1alpha1", "ImagePullJob", "Spec: {}"), ""},
		{
			"a namespace beside the metadata", "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: a}, namespace: shop}",
			"unknown-field namespace > metadata.namespace !default !shop",
		},
		{
			"the namespace of an operator's kind", "{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: a, Namespace: shop}}",
			"unknown-field metadata.Namespace > metadata.namespace !default !shop",
		},
		{"its other keys", object("monitoring.coreos.com/v1", "Prometheus", "spec: {Replicas: 2}"), ""},
		{"an overlay", object("aicr.run/v1", "RecipeMetadata", "spec: {mixin: [], componentRefs: []}"), "unknown-field spec.mixin > spec.mixins"},
	})
}

func TestAFloodOfUnknownKeysHidesNoSlip(t *testing.T) {
	var keys strings.Builder
	for i := range 10 * maxUnknownKeys {
		fmt.Fprintf(&keys, "extra%d: 1, ", i)
	}
	found := find(t, deployment(keys.String()+"Containers: []"), 34, nil)
	want := "misspelt-field POD.Containers > POD.containers !shop"
	if len(found) != maxUnknownKeys+1 || summary(found[maxUnknownKeys:]) != want {
		t.Errorf("got %d mistakes, the last %s; want %d, the last %s", len(found), summary(found[len(found)-1:]), maxUnknownKeys+1, want)
	}
}

func TestANewerFieldInManyItemsIsNoError(t *testing.T) {
	const items = 2 * maxUnknownKeys
	found := find(t, deployment("containers: [{env: ["+strings.Repeat("{name: a, newer: b}, ", items)+"]}]"), 34, nil)
	if got := summary(found); len(found) != items || strings.Count(got, "unknown-field") != items || strings.Contains(got, "!") {
		t.Errorf("got %d mistakes, the last %s; want %d warnings that mark nothing", len(found), summary(found[len(found)-1:]), items)
	}
}
