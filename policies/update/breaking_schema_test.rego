package audit.rules.update.breaking_schema_test

import data.audit.lib.testing
import data.audit.rules.update.fixture_test as fixture

rule := "update/breaking-schema"

test_fires if {
	[finding] := testing.change(rule, fixture.before(rule), fixture.after(rule))
	finding.field == "spec.schema.spec.port"
	endswith(finding.message, "spec.port changes its type from string to integer")
}

test_each_change_is_worded[words] if {
	some words, [before, after] in {
		"spec.a is removed": [{"a": "string", "b": "string"}, {"b": "string"}],
		"spec.a is now required": [{"a": "string"}, {"a": "string | required=true"}],
		"spec.a is new and required, and has no default": [{}, {"a": "string | required=true"}],
		"spec.a is required, and loses its default": [
			{"a": "integer | required=true default=1"},
			{"a": "integer | required=true"},
		],
		`spec.a no longer allows "y"`: [{"a": `string | enum="x,y"`}, {"a": `string | enum="x"`}],
		"spec.a gains the maximum 5": [{"a": "integer"}, {"a": "integer | maximum=5"}],
		"spec.a.b changes its minLength from 1 to 2": [
			{"a": {"b": "string | minLength=1"}},
			{"a": {"b": "string | minLength=2"}},
		],
		"spec.a changes its pattern from ^a$ to ^a*$": [{"a": `string | pattern="^a$"`}, {"a": `string | pattern="^a*$"`}],
		"spec.a[] changes its type from string to integer": [{"a": "[]string"}, {"a": "[]integer"}],
	}
	[finding] := fixture.findings([fixture.definition({"spec": before})], [fixture.definition({"spec": after})], [])
	endswith(finding.message, $": {words}")
}

test_a_custom_type_is_shown_where_it_is_written if {
	earlier := fixture.definition({"spec": {"ports": "[]Port"}, "types": {"Port": {"number": "string"}}})
	later := fixture.definition({"spec": {"ports": "[]Port"}, "types": {"Port": {"number": "integer"}}})
	[finding] := fixture.findings([earlier], [later], [])
	finding.field == "spec.schema.types.Port.number"
}

test_a_status_field_is_removed if {
	earlier := fixture.definition({"status": {"url": "${service.spec.clusterIP}", "state": "${service.kind}"}})
	[finding] := fixture.findings([earlier], [fixture.definition({})], [])
	endswith(finding.message, "status.url is removed")
	not finding.notes
}

_wide := fixture.definition({"spec": {"a": "string", "b": "string"}})

_narrow := fixture.definition({"spec": {"a": "string"}})

test_a_new_optional_field_is_quiet if fixture.quiet([_narrow], [_wide])

test_the_annotation_must_be_exact if {
	fixture.quiet([_wide], [fixture.annotated(_narrow, "kro.run/allow-breaking-changes", "true")])
	fixture.rules([_wide], [fixture.annotated(_narrow, "kro.run/allow-breaking-changes", "True")], []) == [rule]
	fixture.rules([fixture.annotated(_wide, "kro.run/allow-breaking-changes", "true")], [_narrow], []) == [rule]
}

test_force_does_not_help if {
	fixture.rules([_wide], [fixture.annotated(_narrow, "kustomize.toolkit.fluxcd.io/force", "enabled")], []) == [rule]
}

test_undoing_what_never_applied_is_quiet if fixture.findings([_wide], [_narrow], [_narrow]) == []

test_mending_an_invalid_schema_is_quiet if fixture.quiet([fixture.definition({"spec": {"a": "strng"}})], [_narrow])
