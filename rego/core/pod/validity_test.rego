# Each verdict here is the one that kube-apiserver 1.34 gives.
package audit.core.pod.validity_test

import data.audit.core.fixture_test as fx

refused := ["quota/invalid-resources"]

gpu := "example.com/gpu"

pages := "hugepages-2Mi"

test_extended_resources_are_whole_and_equal if {
	fx.rules([fx.asking({gpu: 1}, {gpu: 1})]) == []
	fx.rules([fx.asking({gpu: 1}, {gpu: 2})]) == refused
	fx.rules([fx.asking({}, {gpu: "500m"})]) == refused
}

test_a_resource_name_is_qualified if {
	every name in ["gpu", "example.com/a/b", "requests.example.com/gpu"] {
		fx.rules([fx.asking({}, {name: 1})]) == refused
		fx.gaps([fx.asking({}, {name: 1})]) == {"invalid-field"}
	}
}

test_the_domain_of_kubernetes_is_overcommittable_and_not_charged if {
	name := "kubernetes.io/batteries"
	objects := [fx.asking({name: "500m"}, {})]
	fx.rules(objects) == []
	fx.total(objects, $"requests.{name}") == "0"
	fx.rules([fx.asking({name: 2}, {name: 1})]) == refused
}

test_huge_pages_are_whole_pages_beside_cpu_or_memory if {
	fx.rules([fx.asking({"cpu": 1}, {pages: "4Mi"})]) == []
	fx.rules([fx.asking({"cpu": 1}, {pages: "3Mi"})]) == refused
	fx.rules([fx.asking({"cpu": 1}, {"hugepages-big": "2Mi"})]) == refused
	fx.rules([fx.asking({}, {pages: "4Mi"})]) == refused
}

test_a_default_mends_a_pod_but_not_a_template if {
	defaults := fx.limit_range({"default": {"cpu": 1, gpu: 1}})
	every app in [fx.container("app", {}, {pages: "2Mi"}), fx.container("app", {gpu: 1}, {})] {
		spec := {"containers": [app]}
		fx.rules([defaults, fx.pod(spec)]) == []
		fx.rules([defaults, fx.workload("Deployment", {"template": fx.template(spec)})]) == refused
	}
}

test_pod_level_resources if {
	fx.rules([fx.pod({"resources": {"requests": {"cpu": 1}, "limits": {"cpu": 2}}})]) == []
	fx.rules([fx.pod({"resources": {"requests": {"cpu": 3}, "limits": {"cpu": 2}}})]) == refused
	fx.rules([fx.pod({"resources": {"requests": {"ephemeral-storage": "1Gi"}}})]) == refused
	fx.rules([fx.pod({"resources": {"requests": {"cpu": 1, pages: "2Mi"}}})]) == refused
}

test_only_an_app_container_is_held_to_the_pod_level_limit if {
	large := [fx.container("large", {"cpu": 1}, {"cpu": 3})]
	fx.rules([fx.pod({"resources": {"limits": {"cpu": 2}}, "containers": large})]) == refused
	fx.rules([fx.pod({"resources": {"limits": {"cpu": 2}}, "initContainers": large})]) == []
}

test_huge_pages_of_a_container_start_pod_level_defaulting if {
	# The pod's memory request is fixed at 1Gi before the LimitRange gives the second container its own.
	defaults := fx.limit_range({"defaultRequest": {"memory": "1Gi"}})
	apps := [fx.container("app", {"memory": "1Gi"}, {pages: "2Mi"}), fx.container("bare", {}, {})]
	fx.rules([defaults, fx.pod({"resources": {"requests": {"cpu": 1}}, "containers": apps})]) == refused
}

test_invalid_at_any_replica_count_and_for_no_other_rule if {
	template := fx.template({"containers": [fx.container("app", {"cpu": 2}, {"cpu": 1})]})
	policies := [fx.limit_range({"min": {"cpu": 3}}), fx.quota({"limits.memory": "1Gi"})]
	every replicas in [0, 1] {
		item := fx.workload("StatefulSet", {"replicas": replicas, "template": template})
		fx.rules(array.concat(policies, [item])) == refused
	}
}

test_what_cannot_be_read_is_left_out if {
	every item in [
		fx.workload("Deployment", {"replicas": "3"}),
		fx.workload("Deployment", {"replicas": -1}),
		fx.asking({"cpu": "-1"}, {}),
		fx.new("PersistentVolumeClaim", "data", fx.claim("1GB", {})),
		fx.new("PersistentVolumeClaim", "data", fx.claim(0, {})),
		fx.specified("Service", "web", {"type": "LoadBalancer", "allocateLoadBalancerNodePorts": "false"}),
		fx.specified("Service", "web", {"selector": "web"}),
		fx.workload("DaemonSet", {"template": fx.template({"hostNetwork": "true"})}),
	] {
		fx.rules([item]) == refused
		fx.total([item], "pods") == "0"
		"invalid-field" in fx.gaps([item])
	}
}

test_a_placement_that_cannot_be_read_is_an_error if {
	daemon := fx.workload("DaemonSet", {"template": fx.template({"tolerations": "all"})})
	fx.rules([daemon, fx.node("a", {}), fx.quota({"pods": 1})]) == refused
}

test_a_default_class_that_cannot_be_read_is_an_error if {
	fx.rules([fx.new("PriorityClass", "low", {"value": 1, "globalDefault": "true"})]) == refused
}

test_a_placeholder_is_only_unresolved if {
	objects := [fx.asking({"cpu": "${CPU}"}, {}), fx.quota({"pods": 1})]
	not refused[0] in fx.rules(objects)
	"input/unresolved-value" in fx.rules(objects)
	fx.gaps(objects) == {"unresolved-value"}
}

test_a_bare_pod_adds_up_its_own_request_before_rounding if {
	tiny := [fx.container(name, {"cpu": "100u"}, {}) | some name in ["a", "b"]]
	spec := {"containers": tiny, "resources": {"limits": {"cpu": 1}}}
	fx.rules([fx.pod(spec)]) == refused
	fx.rules([fx.pod(object.union(spec, {"containers": [tiny[0]]}))]) == []
	fx.rules([fx.workload("Deployment", {"template": fx.template(spec)})]) == []
}

test_an_odd_unit_in_what_is_added_to_a_pod if {
	odd := ["quota/suspicious-quantity"]
	fx.rules([fx.new("RuntimeClass", "vm", {"overhead": {"podFixed": {"memory": "120m"}}})]) == odd
	spec := {"selector": {"matchLabels": {"app": "web"}}, "containers": [fx.container("proxy", {"memory": "64m"}, {})]}
	fx.rules([fx.specified("SidecarSet", "mesh", spec)]) == odd
}
