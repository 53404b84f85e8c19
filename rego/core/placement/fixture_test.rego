# Small clusters for the tests of placement, and short ways to read their verdicts.
package audit.core.placement.fixture_test

import data.audit.core.fixture_test as fx

host := "kubernetes.io/hostname"

zone := "topology.kubernetes.io/zone"

# The configuration. Unless a pool says otherwise, it is "general" and each node has 4 cpu.
pools(list) := {
	"apiVersion": "audit.k8s.local/v1alpha1",
	"kind": "Audit",
	"spec": {"nodePools": [object.union(_usual_pool, each) | some each in list]},
}

_usual_pool := {"name": "general", "allocatable": {"cpu": 4, "memory": "16Gi"}}

pool(nodes) := pools([{"count": nodes}])

# A Node with 4 cpu.
node(name, labels) := fx.node(name, {"metadata": {"labels": object.union({host: name}, labels)}})

tainted(item, key) := object.union(item, {"spec": {"taints": [{"key": key, "effect": "NoSchedule"}]}})

template(name, cpu, spec) := {
	"metadata": {"labels": {"app": name}},
	"spec": object.union({"containers": [fx.container("app", {"cpu": cpu}, {})]}, spec),
}

# A StatefulSet, which needs no room for a rollout.
steady(name, replicas, cpu, spec) := fx.specified("StatefulSet", name, {
	"replicas": replicas,
	"template": template(name, cpu, spec),
})

deployment(name, replicas, cpu, spec) := object.union(steady(name, replicas, cpu, spec), {"kind": "Deployment"})

daemon(name, cpu, spec) := fx.specified("DaemonSet", name, {"template": template(name, cpu, spec)})

running(name, on, cpu, spec) := object.union(
	fx.new("Pod", name, template(name, cpu, object.union({"nodeName": on}, spec))),
	{"status": {"phase": "Running"}},
)

class(name, value) := fx.new("PriorityClass", name, {"value": value})

term(app, key) := {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}

avoiding(terms) := {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}}

following(terms) := {"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}}

spreading(app, key, more) := {"topologySpreadConstraints": [object.union_n([
	term(app, key),
	{"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"},
	more,
])]}

with_ports(ports) := {"containers": [object.union(fx.container("app", {}, {}), {"ports": ports})]}

_text(objects) := concat("", [$"---\n{json.marshal(each)}\n" | some each in objects])

# Undefined if a policy failed.
report(objects, exported) := result if {
	result := audit.check(_text(objects), _text(exported))
	not "engine/evaluation-failed" in {finding.rule | some finding in result.findings}
}

# By the workload's name: "fits", or the reason with the most that the nodes hold.
verdicts(objects, exported) := {split(row.workload, "/")[2]: _verdict(row) | some row in rows} if {
	rows := report(objects, exported).placement
}

_verdict(row) := $"{row.reason} {row.most}" if {
	row.most
} else := object.get(row, "reason", row.status)

# The findings of one rule of this area.
found(name, objects, exported) := [each | some each in findings; each.rule == $"placement/{name}"] if {
	findings := report(objects, exported).findings
}
