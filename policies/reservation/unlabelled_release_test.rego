package audit.rules.reservation.unlabelled_release_test

import data.audit.lib.testing

rule := "reservation/unlabelled-release"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "metadata"
	contains(finding.message, `installs the chart of Redis`)
}

test_other_chart_is_quiet if {
	testing.quiet(rule, replace(example, "Artifact, name: redis-chart", "Artifact, name: other"))
}

in_group(group) := replace(example, "name: cache", $`name: cache,
  labels: \{apps.cozystack.io/application.kind: Redis, apps.cozystack.io/application.group: {group}}`)

test_labelled_is_quiet if testing.quiet(rule, in_group("apps.cozystack.io"))

test_another_group_fires if testing.fires(rule, in_group("example.com"))
