package audit.rules.admission.invalid_level_test

import data.audit.lib.testing

rule := "admission/invalid-level"

labelled(label) := replace(testing.example(rule), "enforce: Restricted", label)

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	endswith(finding.message, `is "Restricted", but must be one of privileged, baseline, restricted`)
}

test_each_label_is_checked if {
	every label in [`warn: ""`, "audit: strict", `enforce-version: "1.30"`, "warn-version: v1.30.1"] {
		testing.fires(rule, labelled(label))
	}
}

test_a_number_is_not_quoted_as_it_was_read if {
	[finding] := testing.findings(rule, labelled("enforce-version: 1.30"))
	endswith(finding.message, `enforce-version must be "latest" or "v1.x"`)
}

test_quiet if {
	every label in ["enforce: restricted", "enforce-version: v1.99", "exempt: anything", `enforce: "${LEVEL}"`] {
		testing.quiet(rule, labelled(label))
	}
}
