package audit.rules.graph.evaluation_failed_test

import data.audit.core.graph.codes
import data.audit.lib.testing

rule := "graph/evaluation-failed"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "division by zero")
}

test_near_miss_is_quiet if {
	near := replace(example, "{port: 0}", "{port: 1}")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}

test_every_claimed_code_has_its_rule if {
	{sprintf("graph/%s", [code]) | some code in codes.claimed} == {known.id |
		some known in audit.rules()
		startswith(known.id, "graph/")
	}
}
