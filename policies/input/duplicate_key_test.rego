package audit.rules.input.duplicate_key_test

import data.audit.lib.testing

rule := "input/duplicate-key"

test_fires_at_the_last if {
	[finding] := testing.findings(rule, testing.example(rule))
	finding.location.line == 6
}

test_other_case_is_quiet if testing.quiet(rule, replace(testing.example(rule), "mode: test", "Mode: test"))
