package audit.rules.constraint.invalid_document_test

import data.audit.lib.testing

rule := "constraint/invalid-document"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `severity must be error or warning, not "fatal"`)
}

test_a_severity_in_any_case_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "fatal", "ERROR"))
}

recipe(kind, name, spec) := sprintf(
	"---\n{apiVersion: aicr.run/v1beta1, kind: %s, metadata: {name: %s}, spec: %s}\n",
	[kind, name, spec],
)

overlay(name, spec) := recipe("RecipeMetadata", name, spec)

needs_os := "{constraints: [{name: OS.release.ID, value: ubuntu}]}"

test_each_mistake_is_one_finding if {
	every why, parts in {
		"spec.constraints must be a list, not a mapping": [overlay("a", "{constraints: {name: x}}")],
		"spec.constraints[0].valeu is not a field": [replace(
			testing.example(rule),
			`value: ">= 1.32", severity: fatal`,
			"valeu: x",
		)],
		"a -> b -> a": [overlay("b", "{base: a}"), overlay("a", "{base: b}"), overlay("c", "{base: a}")],
		`default "x" is not among its values (one)`: [overlay("a", "{profile: {default: x, values: {one: {}}}}")],
		`"m" repeats the constraint "OS.release.ID" of RecipeMetadata/a`: [
			overlay("a", needs_os), overlay("b", "{base: a, mixins: [m]}"), overlay("c", "{base: b}"),
			recipe("RecipeMixin", "m", needs_os),
		],
		`"m2" repeats the constraint "OS.release.ID" of RecipeMixin/m1`: [
			overlay("a", "{mixins: [m1, m2]}"),
			recipe("RecipeMixin", "m1", needs_os), recipe("RecipeMixin", "m2", needs_os),
		],
		"measurements must be a list": [
			overlay("base", needs_os),
			"---\n{apiVersion: aicr.run/v1, kind: Snapshot, measurements: {}}",
		],
		"longer than the limit of 32": [overlay(sprintf("o%d", [i]), sprintf("{base: o%d}", [i + 1])) |
			some i in numbers.range(1, 33)
		],
	} {
		[finding] := [each | some each in testing.report(concat("", parts)).findings; each.level == "error"]
		finding.rule == rule
		contains(finding.message, why)
	}
}

test_one_mixin_named_twice_in_a_chain_is_quiet if {
	testing.quiet(rule, concat("", [
		overlay("a", "{mixins: [m]}"), overlay("b", "{base: a, mixins: [m]}"),
		recipe("RecipeMixin", "m", needs_os),
	]))
}

test_a_profile_named_like_a_boolean_is_quiet if {
	testing.quiet(rule, overlay("a", "{profile: {default: on, values: {on: {}, off: {}}}}"))
}
