package audit.rules.injector.ignored_test

import data.audit.lib.testing

rule := "injector/ignored"

test_fires if testing.fires(rule, testing.example(rule))

test_enabled_is_quiet if testing.quiet(rule, replace(testing.example(rule), `"true"`, "enabled"))
