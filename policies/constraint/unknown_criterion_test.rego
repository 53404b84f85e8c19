package audit.rules.constraint.unknown_criterion_test

import data.audit.lib.testing

rule := "constraint/unknown-criterion"

# These tests cannot state criteria; the engine's own do.
test_nothing_stated_is_quiet if {
	testing.quiet(rule, testing.example(rule))
}
