package audit.core.admission.beside_test

import data.audit.core.admission.beside
import data.audit.core.admission.signs

references := {
	"account": {"kind": "ServiceAccount", "namespace": "shop", "name": "api"},
	"another account": {"kind": "ServiceAccount", "namespace": "bank", "name": "api"},
	"class": {"kind": "RuntimeClass", "namespace": "", "name": "gvisor"},
}

hidden := {name | some name, reference in references; beside.may_create(reference)}

all_three := object.keys(references)

# The other targets have one object, in the namespace shop.
others(namespace) := {"types": [input.type | namespace in {"", "shop"}], "gaps": [input.gap]}

test_a_lone_target_has_nothing_beside_it if {
	beside.types == []
	hidden == set()
}

test_what_the_others_may_create if {
	every row in [
		["helm.toolkit.fluxcd.io/HelmRelease", "", all_three],
		["argoproj.io/Application", "", all_three],
		["kro.run/ResourceGraphDefinition", "", all_three],
		["ConfigMap", "unrendered", all_three],
		["ConfigMap", "generated-secrets", set()],
		["apps/Deployment", "", set()],
		["networking.k8s.io/Ingress", "", set()],
		["postgresql.cnpg.io/Cluster", "", {"account"}],
		["nvidia.com/ClusterPolicy", "", {"account", "class"}],
	] {
		[type, gap, want] := row
		hidden == want with input as {"type": type, "gap": gap} with inventory.beside as others
	}
}

default unnamed_account(_, _, _) := false

unnamed_account("ServiceAccount", "shop", "") := true

test_an_object_whose_name_is_not_known if hidden == {"account"} with inventory.has_beside as unnamed_account

test_signs_of_a_mutator if {
	signs.mutator with beside.types as ["mutations.gatekeeper.sh/Assign"]
	signs.mutator with beside.types as ["kyverno.io/ClusterPolicy"]
	signs.account_generator with beside.types as ["route.openshift.io/Route"]
	not signs.mutator with beside.types as ["admissionregistration.k8s.io/MutatingWebhookConfiguration"]
}
