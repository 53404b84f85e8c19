package audit.rules.input.dropped_content_test

import data.audit.lib.testing

rule := "input/dropped-content"

test_fires if testing.fires(rule, testing.example(rule))

test_fires_after_an_end_marker if testing.fires(rule, replace(testing.example(rule), "first}", "first}\n..."))

test_separator_is_quiet if testing.quiet(rule, replace(testing.example(rule), "first}", "first}\n...\n---"))
