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

named(type, length, spec) := json.marshal({
	"apiVersion": type[0],
	"kind": type[1],
	"metadata": {"name": concat("", ["a" | some _ in numbers.range(1, length)])},
	"spec": spec,
})

test_names_that_become_labels if {
	every type, most in {["apps/v1", "StatefulSet"]: 52, ["batch/v1", "CronJob"]: 52, ["batch/v1", "Job"]: 63} {
		testing.quiet(rule, named(type, most, {}))
		testing.fires(rule, named(type, most + 1, {}))
	}
}

test_other_long_names_are_quiet if {
	testing.quiet(rule, named(["apps/v1", "Deployment"], 64, {}))
	testing.quiet(rule, named(["batch/v1", "Job"], 64, {"manualSelector": true}))
	testing.quiet(rule, replace(named(["apps/v1", "StatefulSet"], 60, {}), `"name":"`, `"name":"${PREFIX}`))
}
