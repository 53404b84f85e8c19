package audit.rules.admission.missing_reference_test

import data.audit.lib.testing

rule := "admission/missing-reference"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	endswith(finding.message, `there is no PriorityClass "system-critical"`)
	finding.field == "spec.template.spec.priorityClassName"
}

test_quiet if {
	every name in ["system-node-critical", "business-critical", "system-${TIER}"] {
		testing.quiet(rule, replace(testing.example(rule), "system-critical", name))
	}
}
