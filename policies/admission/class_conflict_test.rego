package audit.rules.admission.class_conflict_test

import data.audit.core.admission.fixture_test as given
import data.audit.core.fixture_test as fixture
import data.audit.lib.testing

rule := "admission/class-conflict"

stating(field) := replace(testing.example(rule), "preemptionPolicy: Never", field)

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	endswith(finding.message, "preemptionPolicy is Never, but PriorityClass/reports sets PreemptLowerPriority")
}

test_priority if testing.fires(rule, stating("priority: 0"))

test_quiet if {
	every field in [
		"priority: 100", "preemptionPolicy: PreemptLowerPriority",
		"priority: ${N}", "preemptionPolicy: ${P}",
	] {
		testing.quiet(rule, stating(field))
	}
}

test_quiet_without_the_class if testing.quiet(rule, replace(testing.example(rule), "{name: reports}", "{name: other}"))

sandbox := fixture.new("RuntimeClass", "sandbox", {
	"overhead": {"podFixed": {"cpu": "250m", "memory": "1Gi"}},
	"scheduling": {"nodeSelector": {"pool": "sandboxed"}},
})

conflicts(class, spec) := count(found) if {
	found := given.findings([class, given.deployment(object.union(spec, {"runtimeClassName": "sandbox"}))], [])
}

test_overhead_is_compared_by_value if {
	conflicts(sandbox, {"overhead": {"cpu": 0.25, "memory": "1073741824"}}) == 0
	conflicts(sandbox, {"overhead": {"cpu": "250m", "memory": "${MEMORY}"}}) == 0
	conflicts(sandbox, {"overhead": {"cpu": "250m"}}) == 1
	conflicts(fixture.new("RuntimeClass", "sandbox", {}), {"overhead": {"cpu": "250m"}}) == 1
}

test_node_selector if {
	conflicts(sandbox, {"nodeSelector": {"pool": "sandboxed", "zone": "a"}}) == 0
	conflicts(sandbox, {"nodeSelector": {"pool": "${POOL}"}}) == 0
	conflicts(sandbox, {"nodeSelector": {"pool": "general"}}) == 1
}
