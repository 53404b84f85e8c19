package audit.rules.input.no_objects_test

import data.audit.lib.testing

rule := "input/no-objects"

test_fires if testing.fires(rule, testing.example(rule))

test_quiet_with_one_object if testing.quiet(rule, "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
