package audit.rules.input.duplicate_object_test

import data.audit.lib.testing

rule := "input/duplicate-object"

test_fires_at_the_later_copy if {
	[finding] := testing.findings(rule, testing.example(rule))
	[finding.location.line, finding.related[0].location.line] == [3, 1]
}

test_quiet_when_the_copies_are_equal if testing.quiet(rule, replace(testing.example(rule), "safe", "fast"))
