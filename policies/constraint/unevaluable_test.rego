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

test_too_many_checks_give_one_finding_and_no_rows if {
	report := testing.report(concat("", [
		times("measurements: []\n---\n", 200),
		testing.example(rule),
		times("    - {name: OS.release.ID, value: cos}\n", 500),
	]))
	[finding] := report.findings
	contains(finding.message, "over the limit of 100000")
	report.constraints == []
}
