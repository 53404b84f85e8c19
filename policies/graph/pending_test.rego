package audit.rules.graph.pending_test

import data.audit.lib.testing

rule := "graph/pending"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "waits for settings.data.region; to settle it, add ConfigMap/shop/settings to the inputs")
}

settings := `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {region: eu}}`

test_near_miss_is_quiet if {
	near := concat("", [example, settings])
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
