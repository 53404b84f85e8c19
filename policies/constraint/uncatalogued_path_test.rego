package audit.rules.constraint.uncatalogued_path_test

import data.audit.lib.testing

rule := "constraint/uncatalogued-path"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `"GPU.smi.driver" is in a snapshot`)
}

test_a_catalogued_path_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "GPU.smi.driver", "GPU.hardware.gpu-count"))
}
