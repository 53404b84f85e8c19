package audit.rules.constraint.unevaluable_test

import data.audit.lib.testing

rule := "constraint/unevaluable"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `"ubuntu" is not a version`)
}

test_equality_falls_back_on_text if {
	testing.quiet(rule, replace(testing.example(rule), ">= 22", "!= 22"))
}

times(text, n) := concat("", [text | some _ in numbers.range(1, n)])

refuses(clusters, constraints, why) if {
	report := testing.report(concat("", [
		clusters,
		"---\n{apiVersion: aicr.run/v1, kind: RecipeResult, constraints: [",
		times(`{name: OS.release.ID, value: "!= cos"},`, constraints),
		"]}",
	]))
	[finding] := report.findings
	contains(finding.message, why)
	report.constraints == []
}

test_too_many_pairs if refuses(times("---\nmeasurements: []\n", 200), 500, "100200 checks")

test_too_many_rows if refuses(times("---\nmeasurements: []\n", 41), 500, "20500 rows")

test_too_many_comparisons if {
	long := times("0123456789", 20000)
	cluster := sprintf("measurements: [{type: OS, subtypes: [{subtype: release, data: {ID: x%s}}]}]\n", [long])
	refuses(cluster, 500, "100500 comparisons")
}
