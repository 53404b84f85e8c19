package audit.core.quota.evidence_test

import data.audit.core.fixture_test as fx

custom(api_version, kind, spec) := object.union(fx.specified(kind, "one", spec), {"apiVersion": api_version})

cache(spec) := custom("example.com/v1", "Cache", spec)

sized := {"resources": {"limits": {"memory": "1Gi"}}}

definition(version) := custom("apiextensions.k8s.io/v1", "CustomResourceDefinition", {
	"group": "example.com", "scope": "Namespaced", "names": {"kind": "Cache", "plural": "caches"},
	"versions": [{"name": "v1", "served": true}, object.union({"name": "v2", "served": true}, version)],
})

gateway(class) := custom("gateway.networking.k8s.io/v1", "Gateway", {"gatewayClassName": class})

test_the_message_names_the_evidence if {
	every text, objects in {
		"sets cpu or memory in spec.pools[0].resources": [cache({"pools": [sized]})],
		"has a claim template in spec.disk.volumeClaimTemplate": [cache({"disk": {"volumeClaimTemplate": {"spec": {}}}})],
		"has a claim template in spec.volumeClaimTemplates": [cache({"volumeClaimTemplates": [{}]})],
		"can be scaled": [cache({}), definition({"subresources": {"scale": {}}})],
		"is of a kind whose controller makes pods": [custom("kubevirt.io/v1", "VirtualMachine", {})],
		`is of the class "istio"`: [gateway("istio")],
	} {
		fx.gaps(objects) == {"pod-making-kind"}
		[warning] := fx.report(array.concat(objects, [fx.quota({"pods": 1})])).findings
		contains(warning.message, text)
		contains(warning.help, "Write a Reservation")
	}
}

test_an_object_gives_one_reason if {
	[reason] := fx.row([custom("argoproj.io/v1beta1", "ArgoCD", {"a": sized, "b": fx.template({})})]).incomplete
	reason.reason == "unmodelled-kind"
}

test_what_is_no_evidence if {
	every objects in [
		[cache({"replicas": 3, "image": "app", "resources": ["secrets"], "volumeClaimTemplates": []})],
		[cache({"resources": {"requests": {"storage": "1Gi"}}}), definition({"subresources": {"status": {}}})],
		[gateway("cilium")],
		[custom("tekton.dev/v1", "Task", {"steps": [sized]})],
		[custom("operator.tekton.dev/v1alpha1", "TektonConfig", sized)],
		[custom("kubeflow.org/v2alpha1", "ClusterTrainingRuntime", {"job": fx.template({})})],
		[
			custom("kafka.strimzi.io/v1", "KafkaConnector", {"tasksMax": 2}),
			object.union(definition({"subresources": {"scale": {}}}), {"spec": {
				"group": "kafka.strimzi.io",
				"names": {"kind": "KafkaConnector", "plural": "kafkaconnectors"},
			}}),
		],
		[custom("kyverno.io/v1", "Policy", {"patch": fx.template({})})],
		[custom("kustomize.toolkit.fluxcd.io/v1", "Kustomization", sized)],
		[cache(sized), custom("audit.k8s.local/v1alpha1", "Reservation", {
			"group": "example.com",
			"kind": "Cache", "exempt": true,
		})],
		[cache(sized), fx.owned(fx.pod({}), cache(sized))],
	] {
		fx.gaps(objects) == set()
	}
}

test_a_kind_that_a_graph_may_yet_create_counts_if_it_makes_pods if {
	every type, want in {
		["postgresql.cnpg.io/v1", "Cluster"]: {"pending-value"},
		["kubevirt.io/v1", "VirtualMachine"]: {"pending-value"},
		["example.com/v1", "Cache"]: set(),
	} {
		creator := custom("kro.run/v1alpha1", "ResourceGraphDefinition", {
			"schema": {"apiVersion": "v1alpha1", "kind": "App", "spec": {"size": "integer | default=1"}},
			"resources": [
				{"id": "flag", "externalRef": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "flag"}}},
				{"id": "made", "includeWhen": ["${flag.data.on == 'yes'}"], "template": custom(type[0], type[1], {})},
			],
		})
		fx.gaps([creator, custom("kro.run/v1alpha1", "App", {})]) == want
	}
}
