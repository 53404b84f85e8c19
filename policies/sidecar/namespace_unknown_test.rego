package audit.rules.sidecar.namespace_unknown_test

import data.audit.lib.testing

rule := "sidecar/namespace-unknown"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `namespace "default"`)
}

test_fires_when_all_labels_are_a_placeholder if {
	namespace := `{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: "${LABELS}"}}`
	testing.fires(rule, concat("\n---\n", [testing.example(rule), namespace]))
	testing.quiet(rule, concat("\n---\n", [testing.example(rule), replace(namespace, `"${LABELS}"`, "{}")]))
}

test_quiet_when_the_name_decides if {
	testing.quiet(rule, replace(testing.example(rule), `tier: production`, `kubernetes.io/metadata.name: default`))
}
