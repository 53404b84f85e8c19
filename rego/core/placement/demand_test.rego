package audit.core.placement.demand_test

import data.audit.core.fixture_test as fx
import data.audit.core.placement.fixture_test as p

verdict(spec, others) := p.verdicts(array.concat([p.steady("db", 9, 1, spec), p.pool(2)], others), []).db

resizer(mode) := fx.specified("VerticalPodAutoscaler", "db", {
	"targetRef": {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db"},
	"updatePolicy": {"updateMode": mode},
})

unmodelled := [
	[{"schedulerName": "other"}, []],
	[{"schedulingGates": [{"name": "wait"}]}, []],
	[{"nodeName": "general-0"}, []],
	[{"resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]}, []],
	[{"runtimeClassName": "vm"}, []],
	[{"nodeSelector": {"disk": "${DISK}"}}, []],
	[{"tolerations": "all"}, []],
	[{"containers": [fx.container("app", {"cpu": 1, "memory": "${SIZE}"}, {})]}, []],
	[{"containers": [fx.container("app", {"cpu": 1}, {"memory": "${SIZE}"})]}, []],
	[p.with_ports([{"containerPort": 80, "hostPort": "${PORT}"}]), []],
	[p.avoiding([{"labelSelector": {}}]), []],
	[p.avoiding([object.union(p.term("db", p.host), {"matchLabelKeys": ["apps.kubernetes.io/pod-index"]})]), []],
	[p.spreading("db", p.host, {"maxSkew": 0}), []],
	[{}, [resizer("Auto")]],
	[{}, [fx.annotated(fx.new("Namespace", "default", {}), {"openshift.io/node-selector": "a=b"})]],
]

test_what_is_not_modelled_proves_nothing if {
	every example in unmodelled {
		verdict(example[0], example[1]) == "unmodelled"
	}
}

modelled := [
	[{"schedulerName": "default-scheduler", "schedulingGates": [], "resourceClaims": []}, []],
	[{"containers": [fx.container("app", {"cpu": 1}, {"cpu": "${CPU}"})]}, []],
	[p.spreading("${APP}", "example.com/rack", {"whenUnsatisfiable": "ScheduleAnyway"}), []],
	[{"nodeSelector": {"kubernetes.io/os": "linux"}}, []],
	[{}, [resizer("Off")]],
]

test_what_does_not_decide_is_no_doubt if {
	every example in modelled {
		verdict(example[0], example[1]) == "capacity 8"
	}
}

test_a_label_that_the_pools_do_not_declare if {
	verdict({"nodeSelector": {"kubernetes.io/arch": "arm64"}}, []) == "undeclared-label"
	verdict(p.spreading("db", p.zone, {}), []) == "undeclared-label"
	verdict({"nodeSelector": {"disk": "ssd"}}, []) == "no-node 0"
	partly := p.pools([{"count": 1, "zones": ["a"]}, {"name": "other", "count": 1}])
	p.verdicts([p.steady("db", 1, 1, {"nodeSelector": {p.zone: "a"}}), partly], []) == {"db": "undeclared-label"}
}

rows(objects) := [[row.status, row.pods] | some row in p.report(array.concat(objects, [p.pool(1)]), []).placement]

test_pods_that_may_queue_need_one_place if {
	rows([p.steady("spare", 9, 1, {"priorityClassName": "low"}), p.class("low", -1)]) == [["fits", 1]]
	scaler := fx.specified("ScaledObject", "web", {"scaleTargetRef": {"name": "web"}})
	rows([p.deployment("web", 0, 3, {}), scaler]) == [["fits", 1]]
	rows([p.deployment("web", 0, 3, {})]) == []
}

test_only_a_pod_that_keeps_running_takes_room if {
	pods := [object.union(fx.asking({"cpu": 3}, {}), {"metadata": {"name": name}}) | some name in ["a", "b"]]
	rows(pods) == [["unknown", 1], ["unknown", 1]]
	once := [object.union(pod, {"spec": {"restartPolicy": "Never"}}) | some pod in pods]
	rows(once) == [["fits", 1], ["fits", 1]]
}

test_an_assumed_container_is_packed_but_proves_nothing if {
	meshed := fx.new("Namespace", "default", {"metadata": {"labels": {"istio-injection": "enabled"}}})
	p.verdicts([p.steady("db", 4, 1, {}), meshed, p.pool(1)], []) == {"db": "not-packed"}
	p.verdicts([p.steady("db", 5, 1, {}), meshed, p.pool(1)], []) == {"db": "capacity 4"}
}

test_the_ports_that_a_pod_holds if {
	ported := {"name": "more", "image": "app", "ports": [{"containerPort": 80, "hostPort": 80}]}
	verdict({"initContainers": [ported]}, []) == "capacity 8"
	verdict({"initContainers": [object.union(ported, {"restartPolicy": "Always"})]}, []) == "capacity 2"
	verdict(object.union(p.with_ports([{"containerPort": 80}]), {"hostNetwork": true}), []) == "capacity 2"
	verdict(p.with_ports([{"containerPort": 80}]), []) == "fits"
	verdict(p.with_ports([{"containerPort": 80, "hostPort": 80, "hostIP": "10.0.0.1"}]), []) == "not-packed"
	injector := fx.specified("SidecarSet", "all", {"selector": {"matchLabels": {"app": "db"}}, "containers": [ported]})
	verdict({}, [injector]) == "capacity 2"
}

test_a_runtime_class_adds_its_overhead_and_tolerations if {
	fields := {"overhead": {"podFixed": {"cpu": 1}}, "scheduling": {"tolerations": [{"key": "vm", "operator": "Exists"}]}}
	objects := [p.steady("db", 3, 1, {"runtimeClassName": "vm"}), fx.new("RuntimeClass", "vm", fields)]
	p.verdicts(objects, [p.tainted(p.node("a", {}), "vm")]) == {"db": "capacity 2"}
}

test_the_parts_of_an_instance_are_placed if {
	spec := {"instances": 3, "storage": {"size": "1Gi"}, "resources": {"requests": {"cpu": 2}}}
	instance := {"apiVersion": "postgresql.cnpg.io/v1", "kind": "Cluster", "metadata": {"name": "db"}, "spec": spec}
	[finding] := p.found("unschedulable", [instance, p.pool(1)], [])
	finding.field == "spec.instances"
}

test_a_null_field_is_absent if {
	every field in ["schedulerName", "nodeName", "schedulingGates", "resourceClaims", "runtimeClassName", "affinity"] {
		p.verdicts([p.steady("db", 5, 1, {field: null}), p.pool(1)], []) == {"db": "capacity 4"}
	}
}

resized_part(kind, name) := p.report([prometheus, p.pool(1), autoscaler], []).placement[0].reason if {
	prometheus := {
		"apiVersion": "monitoring.coreos.com/v1",
		"kind": "Prometheus",
		"metadata": {"name": "main"},
		"spec": {"resources": {"requests": {"cpu": 5}}},
	}
	autoscaler := object.union(resizer("Recreate"), {"spec": {"targetRef": {"kind": kind, "name": name}}})
}

test_a_part_is_resized_through_its_instance_or_its_workload if {
	resized_part("Prometheus", "main") == "unmodelled"
	resized_part("StatefulSet", "prometheus-main") == "unmodelled"
	resized_part("StatefulSet", "main") == "capacity"
}
