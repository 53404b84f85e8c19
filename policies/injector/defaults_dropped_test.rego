package audit.rules.injector.defaults_dropped_test

import data.audit.lib.testing

rule := "injector/defaults-dropped"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, "cpu limit (2) or memory limit (1Gi)")
}

test_both_limits_are_quiet if {
	limits := `sidecar.istio.io/proxyCPULimit: "1", sidecar.istio.io/proxyMemoryLimit: 1Gi`
	testing.quiet(rule, replace(testing.example(rule), "sidecar.istio.io/proxyCPU: 50m", limits))
}
