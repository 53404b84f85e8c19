package audit.rules.quota.assumed_size_test

import data.audit.lib.testing

rule := "quota/assumed-size"

test_fires if testing.fires(rule, testing.example(rule))

test_a_workload_without_pods_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "spec:\n  template:", "spec:\n  replicas: 0\n  template:"))
}
