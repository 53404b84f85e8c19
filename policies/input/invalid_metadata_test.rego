package audit.rules.input.invalid_metadata_test

import data.audit.lib.testing

rule := "input/invalid-metadata"

test_quotes_the_value_as_written if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, "1.10")
}

test_quoted_number_is_quiet if testing.quiet(rule, replace(testing.example(rule), "1.10", `"1.10"`))

test_a_name_is_needed if testing.fires(rule, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop}}")

test_a_namespace_is_a_dns_label if testing.fires(rule, "{apiVersion: v1, kind: Namespace, metadata: {name: my_shop}}")
