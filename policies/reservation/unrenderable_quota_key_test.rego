package audit.rules.reservation.unrenderable_quota_key_test

import data.audit.lib.testing

rule := "reservation/unrenderable-quota-key"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.resourceQuotas[requests.storage]"
	contains(finding.message, `as "limits.requests.storage"`)
}

test_hugepages_fires if testing.fires(rule, replace(example, "requests.storage", "hugepages-2Mi"))

test_plain_key_is_quiet if testing.quiet(rule, replace(example, "requests.storage", "storage"))

test_extended_resource_is_quiet if testing.quiet(rule, replace(example, "requests.storage", "example.com/gpu"))
