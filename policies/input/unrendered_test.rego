package audit.rules.input.unrendered_test

import data.audit.lib.testing

rule := "input/unrendered"

test_fires if testing.fires(rule, testing.example(rule))

test_is_no_parse_error if testing.quiet("input/parse-error", testing.example(rule))

test_braces_in_a_string_are_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "{{ .Release.Name }}", `"{{ .Release.Name }}"`))
}
