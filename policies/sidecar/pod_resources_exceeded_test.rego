package audit.rules.sidecar.pod_resources_exceeded_test

import data.audit.lib.testing

rule := "sidecar/pod-resources-exceeded"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `600m of cpu, above the pod's 550m`)
}

test_quiet_when_they_just_fit if {
	testing.quiet(rule, replace(testing.example(rule), `550m`, `600m`))
}
