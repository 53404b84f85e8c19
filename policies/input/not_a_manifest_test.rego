package audit.rules.input.not_a_manifest_test

import data.audit.lib.testing

rule := "input/not-a-manifest"

test_fires if testing.fires(rule, testing.example(rule))

test_lower_case_kind_is_quiet if testing.quiet(rule, replace(testing.example(rule), "Kind", "kind"))
