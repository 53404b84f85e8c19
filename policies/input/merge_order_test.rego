package audit.rules.input.merge_order_test

import data.audit.lib.testing

rule := "input/merge-order"

test_fires if testing.fires(rule, testing.example(rule))

test_merge_first_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "mode: live, <<: *defaults", "<<: *defaults, mode: live"))
}
