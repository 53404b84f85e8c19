package audit.core.quota.quotas_test

import data.audit.core.fixture_test as fx

rejected := ["quota/invalid-policy"]

scoped(hard, term) := object.union(fx.quota(hard), {"spec": {"scopeSelector": {"matchExpressions": terms}}}) if {
	terms := [object.union({"operator": "Exists"}, term)]
}

# How many of the pods or claims among the objects a quota with that scope sees.
seen(objects, term) := to_number(sums.quotas[0].usage[0].total) if {
	key := object.get({"VolumeAttributesClass": "persistentvolumeclaims"}, term.scopeName, "pods")
	sums := fx.row(array.concat(objects, [scoped({key: 9}, term)]))
}

test_rejected_keys_and_values if {
	every key, hard in {"gpu": 1, "limits.hugepages-2Mi": 1, "count/a/b": 1, "pods": -1, "secrets": 1.5, "cpu": "1GB"} {
		fx.rules([fx.quota({key: hard})]) == rejected
	}
}

test_rejected_scopes if {
	every item in [
		scoped({"pods": 1}, {"scopeName": "Burstable"}),
		scoped({"pods": 1}, {"scopeName": "Terminating", "operator": "DoesNotExist"}),
		scoped({"pods": 1}, {"scopeName": "PriorityClass", "operator": "In"}),
		scoped({"cpu": 1}, {"scopeName": "BestEffort"}),
		scoped({"ephemeral-storage": 1}, {"scopeName": "Terminating"}),
		scoped({"pods": 1}, {"scopeName": "VolumeAttributesClass"}),
		object.union(fx.quota({"pods": 1}), {"spec": {"scopes": ["Terminating", "NotTerminating"]}}),
	] {
		fx.rules([item]) == rejected
	}
}

test_a_pair_may_span_the_two_lists if {
	both := object.union(scoped({"pods": 0}, {"scopeName": "Terminating"}), {"spec": {"scopes": ["NotTerminating"]}})
	fx.rules([both, fx.pod({})]) == []
}

test_a_rejected_policy_is_otherwise_ignored if {
	objects := [fx.quota({"gpu": 1, "pods": 0}), fx.limit_range({"min": {"cpu": 3}, "max": {"cpu": 2}}), fx.pod({})]
	fx.rules(objects) == array.concat(rejected, rejected)
	fx.total(objects, "resourcequotas") == "0"
	fx.gaps(objects) == set()
}

test_ineffective_keys if {
	every key in ["count/events", "count/nodes", "count/services.loadbalancers", "requests.kubernetes.io/batteries"] {
		fx.rules([fx.quota({key: 1})]) == ["quota/ineffective-key"]
	}
}

test_what_a_namespace_is_given_exceeds_nothing if {
	fx.rules([fx.quota({"configmaps": 0, "count/serviceaccounts": 0})]) == []
	[over] := fx.report([fx.quota({"configmaps": 1}), fx.new("ConfigMap", "own", {})]).findings
	over.rule == "quota/exceeded"
	contains(over.notes[0], "kube-root-ca.crt")
}

test_the_known_part_can_exceed if {
	objects := [fx.quota({"pods": 0}), fx.pod({"runtimeClassName": "vm"})]
	fx.rules(objects) == ["quota/exceeded", "quota/incomplete"]
}

test_must_specify if {
	memory := fx.quota({"memory": "1Gi"})
	fx.rules([memory, fx.pod({})]) == ["quota/must-specify"]
	fx.rules([memory, fx.asking({"memory": 0}, {})]) == []
	fx.rules([memory, fx.pod({"resources": {"requests": {"cpu": 1}}})]) == []
	fx.rules([memory, fx.workload("Deployment", {"replicas": 0})]) == []
	fx.rules([memory, fx.workload("DaemonSet", {})]) == ["quota/incomplete", "quota/must-specify"]
	fx.rules([fx.quota({"ephemeral-storage": "1Gi"}), fx.pod({})]) == []
	fx.rules([scoped({"memory": "1Gi"}, {"scopeName": "Terminating"}), fx.pod({})]) == []
}

named(item, name) := object.union(item, {"metadata": {"name": name}})

test_must_specify_names_a_quota_for_each_value if {
	quotas := [named(fx.quota({"memory": "1Gi"}), name) | some name in ["b", "a"]]
	[one] := fx.report(array.concat(quotas, [fx.pod({})])).findings
	endswith(one.message, `has no requests.memory, which quota "a" requires`)
	[two] := fx.report(array.concat(quotas, [named(fx.quota({"limits.cpu": 1}), "c"), fx.pod({})])).findings
	endswith(two.message, `has no limits.cpu, requests.memory, which quota "a" and quota "c" require`)
}

test_pods_are_told_apart_by_each_trait if {
	pods := [named(fx.pod(spec), $"pod-{i}") | some i, spec in [
		{}, {}, {"priorityClassName": "high"},
		{"priorityClassName": "high", "activeDeadlineSeconds": 1},
	]]
	seen(pods, {"scopeName": "PriorityClass"}) == 2
	seen(pods, {"scopeName": "NotTerminating"}) == 3
}

test_the_deadline_of_a_job_is_not_that_of_its_pod if {
	seen([fx.workload("Job", {"activeDeadlineSeconds": 60})], {"scopeName": "Terminating"}) == 0
}

test_best_effort if {
	term := {"scopeName": "BestEffort"}
	class := fx.new("RuntimeClass", "vm", {"overhead": {"podFixed": {"cpu": 1}}})
	seen([class, object.union(fx.asking({"cpu": 0}, {}), {"spec": {"runtimeClassName": "vm"}})], term) == 1
	seen([fx.limit_range({"default": {"cpu": 1}}), fx.asking({}, {})], term) == 0
	seen([fx.pod({})], term) == 0

	# So Kubernetes 1.34 classes it, although the container requests cpu.
	seen([fx.pod({"resources": {}})], term) == 1
}

test_priority_classes if {
	seen([fx.pod({})], {"scopeName": "PriorityClass", "operator": "NotIn", "values": ["low"]}) == 1
	fallback := fx.new("PriorityClass", "low", {"value": 1, "globalDefault": true})
	seen([fx.pod({}), fallback], {"scopeName": "PriorityClass", "operator": "In", "values": ["low"]}) == 1
	seen([fx.pod({}), fallback], {"scopeName": "PriorityClass", "operator": "DoesNotExist"}) == 0
}

test_affinity_across_namespaces if {
	every term, want in {{"namespaceSelector": {}}: 1, {"namespaces": ["a"]}: 1, {"namespaces": []}: 0} {
		affinity := {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{"podAffinityTerm": term}]}}
		seen([fx.pod({"affinity": affinity})], {"scopeName": "CrossNamespacePodAffinity"}) == want
	}
}

test_volume_attributes if {
	gold := fx.new("PersistentVolumeClaim", "data", fx.claim("1Gi", {"volumeAttributesClassName": "gold"}))
	seen([gold], {"scopeName": "VolumeAttributesClass", "operator": "In", "values": ["gold"]}) == 1
	seen([gold], {"scopeName": "VolumeAttributesClass", "operator": "DoesNotExist"}) == 0
}

# [[resource, amount]] and the rest, of the one overrun.
shares(objects) := [[[share.resource, share.amount] | some share in over.shares], rest] if {
	[over] := [finding.overrun | some finding in fx.report(objects).findings; finding.rule == "quota/exceeded"]
	rest := object.filter(over, ["rest", "restCount"])
}

test_an_object_count_lists_what_it_counts if {
	maps := [fx.new("ConfigMap", name, {}) | some name in ["b", "a"]]
	listed := [["ConfigMap/default/a", "1"], ["ConfigMap/default/b", "1"]]
	shares(array.concat(maps, [fx.quota({"count/configmaps": 2})])) == [listed, {"rest": "1", "restCount": 1}]

	web := fx.workload("Deployment", {})
	shares([web, fx.quota({"count/deployments.apps": 0})])[0] == [["Deployment/default/web", "1"]]
	shares([web, fx.quota({"count/replicasets.apps": 0})])[0] == [["Deployment/default/web", "1"]]

	service := fx.specified("Service", "web", {"selector": {"app": "web"}})
	shares([service, fx.quota({"count/endpoints": 0})])[0] == [["Service/default/web", "1"]]
}

test_a_cluster_scoped_kind_is_never_counted if {
	every key in ["count/storageclasses.storage.k8s.io", "count/runtimeclasses.node.k8s.io"] {
		fx.rules([fx.quota({key: 1})]) == ["quota/ineffective-key"]
	}
}

test_each_label_of_a_domain_is_checked if {
	fx.rules([fx.quota({"requests.example..com/gpu": 1})]) == ["quota/invalid-policy"]
	fx.rules([fx.asking({}, {"example.-com/gpu": 1})]) == ["quota/invalid-resources"]
	fx.rules([fx.asking({}, {"an-example.com/a..b": 1})]) == []
}

test_openshift_counts_image_streams_under_its_own_key if {
	every hard, want in {0: ["quota/exceeded"], 1: []} {
		fx.rules([fx.new("ImageStream", "web", {}), fx.quota({"openshift.io/imagestreams": hard})]) == want
	}
}
