package audit.rules.graph.unknown_kind_test

import data.audit.lib.testing

rule := "graph/unknown-kind"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "storage.example.com/v1 Bucket")
}

test_near_miss_is_quiet if {
	near := replace(example, "storage.example.com/v1, kind: Bucket", "v1, kind: Service")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
