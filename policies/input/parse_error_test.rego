package audit.rules.input.parse_error_test

import data.audit.lib.testing

rule := "input/parse-error"

test_fires_at_the_line_in_the_file if {
	[finding] := testing.findings(rule, concat("---\n", ["# first\n", testing.example(rule)]))
	finding.location.line == 7
}

test_quoted_value_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "Notice: closed on Sunday", `"Notice: closed on Sunday"`))
}
