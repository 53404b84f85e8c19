# Small inputs for the tests of sums and sidecars, built as values, and short ways to read their report.
package audit.core.fixture_test

import data.audit.lib.testing

_api_versions := {
	"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "ReplicaSet": "apps/v1",
	"ControllerRevision": "apps/v1", "Job": "batch/v1", "CronJob": "batch/v1", "Rollout": "argoproj.io/v1alpha1",
	"HorizontalPodAutoscaler": "autoscaling/v2", "VerticalPodAutoscaler": "autoscaling.k8s.io/v1",
	"ScaledObject": "keda.sh/v1alpha1", "ScaledJob": "keda.sh/v1alpha1", "RuntimeClass": "node.k8s.io/v1",
	"StorageClass": "storage.k8s.io/v1", "PriorityClass": "scheduling.k8s.io/v1",
	"ResourceClaim": "resource.k8s.io/v1", "ResourceClaimTemplate": "resource.k8s.io/v1",
	"CloneSet": "apps.kruise.io/v1alpha1", "BroadcastJob": "apps.kruise.io/v1alpha1",
	"SidecarSet": "apps.kruise.io/v1alpha1", "DeviceClass": "resource.k8s.io/v1", "ImageStream": "image.openshift.io/v1",
}

new(kind, name, fields) := object.union(
	{"apiVersion": object.get(_api_versions, kind, "v1"), "kind": kind, "metadata": {"name": name}},
	fields,
)

specified(kind, name, spec) := new(kind, name, {"spec": spec})

reference(item) := {"apiVersion": item.apiVersion, "kind": item.kind, "name": item.metadata.name}

owned(item, owner) := object.union(item, {"metadata": {"ownerReferences": [controller]}}) if {
	controller := object.union(reference(owner), {"controller": true})
}

annotated(item, annotations) := object.union(item, {"metadata": {"annotations": annotations}})

container(name, requests, limits) := {
	"name": name,
	"image": "app",
	"resources": {"requests": requests, "limits": limits},
}

# A pod template. Unless the spec has other containers, the pod requests one cpu.
template(spec) := {
	"metadata": {"labels": {"app": "web"}},
	"spec": object.union({"containers": [container("app", {"cpu": 1}, {})]}, spec),
}

pod(spec) := new("Pod", "one", template(spec))

# A Pod with one container.
asking(requests, limits) := pod({"containers": [container("app", requests, limits)]})

workload(kind, spec) := specified(kind, "web", object.union({"template": template({})}, spec))

# A workload with the selector that tells it from a patch.
whole(kind, spec) := workload(kind, object.union({"selector": {"matchLabels": {"app": "web"}}}, spec))

claim(size, spec) := {"spec": object.union(usual, spec)} if {
	usual := {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
}

# The output of kubectl version.
kubernetes(minor) := {"serverVersion": {"major": "1", "minor": $"{minor}", "gitVersion": $"v1.{minor}.0"}}

quota(hard) := specified("ResourceQuota", "budget", {"hard": hard})

limit_range(item) := specified("LimitRange", "bounds", {"limits": [object.union({"type": "Container"}, item)]})

node(name, fields) := new("Node", name, object.union({"status": {"allocatable": {"cpu": 4}}}, fields))

# Undefined if a policy failed, so that no test passes on what is missing from such a report.
report(objects) := result if {
	result := testing.report(concat("", [$"---\n{json.marshal(each)}\n" | some each in objects]))
	not "engine/evaluation-failed" in {finding.rule | some finding in result.findings}
}

row(objects) := report(objects).reservations[0]

# [total, ceiling, peak]
figures(objects, key) := [object.get(sums[figure], key, "0") | some figure in ["total", "ceiling", "peak"]] if {
	sums := row(objects)
}

total(objects, key) := figures(objects, key)[0]

# The rules that fire, once for each finding. The notes about placement are left out.
rules(objects) := sort([finding.rule | some finding in findings; not _is_placement_note(finding)]) if {
	findings := report(objects).findings
}

_is_placement_note(finding) if {
	finding.level == "note"
	startswith(finding.rule, "placement/")
}

# Why the sums are incomplete.
gaps(objects) := {gap.reason | some gap in sums.incomplete} if {
	sums := row(objects)

	# A row is complete exactly when it gives no reason.
	[sums.complete, min([count(sums.incomplete), 1])] in {[true, 0], [false, 1]}
}
