package audit.rules.constraint.range_in_recipe_test

import data.audit.lib.testing

rule := "constraint/range-in-recipe"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, "is a semver range")
}

test_bounds_without_a_comma_are_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "1.30,", "1.30"))
}

test_a_list_of_cpus_is_no_range if {
	testing.quiet(rule, replace(testing.example(rule), ">= 1.30, < 1.34", "0-3,8-11"))
}
