package audit.rules.reservation.invalid_tenant_test

import data.audit.lib.testing

rule := "reservation/invalid-tenant"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "metadata.name"
	contains(finding.message, `its name "my-team" must be`)
}

named(name) := replace(example, "my-team", name)

letters(n) := concat("", ["a" | some _ in numbers.range(1, n)])

fields(text) := [finding.field | some finding in testing.findings(rule, text)]

test_longest_name_is_quiet if testing.quiet(rule, named(letters(46)))

test_longer_name_fires if fields(named(letters(47))) == ["metadata.name"]

test_namespace_of_no_tenant_fires if fields(replace(named("a"), "tenant-root", "shop")) == ["metadata.namespace"]

test_owned_namespace_is_limited if {
	testing.quiet(rule, replace(named(letters(46)), "root", letters(9)))
	fields(replace(named(letters(46)), "root", letters(10))) == ["metadata.name"]
}

test_bad_quota_fires if {
	every value in ["-1", "plenty", "null", "true", "[1]", "1e999999"] {
		fields(replace(named("a"), "cpu: 8", concat("", ["cpu: ", value]))) == ["spec.resourceQuotas.cpu"]
	}
}

test_list_as_quotas_fires if fields(replace(named("a"), "{cpu: 8}", "[8]")) == ["spec.resourceQuotas"]

test_list_as_values_fires if fields(replace(named("a"), "{resourceQuotas: {cpu: 8}}", "[8]")) == ["spec"]

test_null_quotas_are_quiet if testing.quiet(rule, replace(named("a"), "{cpu: 8}", "null"))

test_it_has_no_pool if testing.report(example).pools == []
