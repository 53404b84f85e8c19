package audit.rules.constraint.no_snapshot_test

import data.audit.lib.testing

rule := "constraint/no-snapshot"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, "there is no cluster snapshot")
}

test_a_server_version_is_a_snapshot if {
	testing.quiet(rule, concat("---\n", ["serverVersion: {gitVersion: v1.33.1}\n", testing.example(rule)]))
}

test_a_chart_alone_is_quiet if testing.quiet(
	rule,
	`{apiVersion: v2, name: shop, version: 1.0.0, kubeVersion: ">= 1.30"}`,
)
