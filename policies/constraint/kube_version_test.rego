package audit.rules.constraint.kube_version_test

import data.audit.lib.testing

rule := "constraint/kube-version"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, "helm install would refuse Chart/shop")
}

test_a_floor_with_dash_zero_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "1.30.0", "1.30.0-0"))
}

test_build_metadata_is_harmless if {
	testing.quiet(rule, replace(testing.example(rule), "-eks-3025e55", "+k3s1"))
}

test_an_empty_field_is_no_constraint if {
	testing.quiet(rule, replace(testing.example(rule), ">= 1.30.0", ""))
}

test_advises_dash_zero_only_when_the_suffix_is_to_blame if {
	contains(testing.findings(rule, testing.example(rule))[0].help, `">= 1.30.0-0"`)
	[too_old] := testing.findings(rule, replace(testing.example(rule), "1.30.0", "1.34.0"))
	not contains(too_old.help, "-0")
}

test_helm_rounds_an_unquoted_number if {
	text := replace(replace(testing.example(rule), `">= 1.30.0"`, "1.30"), "v1.33.1-eks-3025e55", "v1.30.2")
	contains(testing.findings(rule, text)[0].help, "1.30 as 1.3.")
	testing.quiet(rule, replace(text, "kubeVersion: 1.30", `kubeVersion: "1.30"`))
}

test_charts_of_one_name_are_each_checked if {
	other := `{apiVersion: v2, name: shop, version: 0.9.0, kubeVersion: ">= 1.20.0-0"}`
	[finding] := testing.report(concat("\n---\n", [testing.example(rule), other])).findings
	finding.rule == rule
}
