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

older(labels, source) := $`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: \{name: redis-cache, namespace: tenant-acme, labels: \{{labels}}}
spec: \{chart: \{spec: \{chart: redis, sourceRef: \{kind: HelmRepository, name: {source}}}}}
`

test_an_older_release_fires_once_without_a_definition if {
	ui := `cozystack.io/ui: "true"`
	every text in [older("", "cozystack-apps"), older(ui, "mirror"), older(ui, "cozystack-apps")] {
		[finding] := testing.findings(rule, text)
		contains(finding.message, "older Cozystack")
	}
}

test_a_release_of_another_repository_is_quiet if testing.quiet(rule, older("", "bitnami"))

test_an_older_release_with_the_labels_is_quiet if {
	labels := "apps.cozystack.io/application.kind: Redis, apps.cozystack.io/application.group: apps.cozystack.io"
	testing.quiet(rule, older(labels, "cozystack-apps"))
}
