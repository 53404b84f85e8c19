package audit.rules.constraint.violated_test

import data.audit.lib.testing

rule := "constraint/violated"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `but it is "v1.31.9-eks-5d4a308". Upgrade the control plane.`)
}

test_a_vendor_suffix_is_no_prerelease if {
	testing.quiet(rule, replace(testing.example(rule), "v1.31.9", "v1.32.0"))
}
