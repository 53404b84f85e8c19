package audit.rules.input.unknown_field_test

import data.audit.lib.testing

rule := "input/unknown-field"

test_fires if testing.fires(rule, testing.example(rule))

test_null_is_dropped if testing.quiet(rule, replace(testing.example(rule), "true", "null"))
