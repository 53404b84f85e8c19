package audit.core.constraint.labels_test

import data.audit.lib.testing

_path := "NodeTopology.label.example.com/driver"

_node(name, labels) := {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}}

# One node for each version, and one without the label.
_nodes(versions) := array.concat(
	[_node("cpu-0", {"zone": "a"})],
	[_node(sprintf("gpu-%d", [i]), {"example.com/driver": version}) | some i, version in versions],
)

_ours(value) := {
	"apiVersion": "audit.k8s.local/v1alpha1",
	"kind": "Constraints",
	"metadata": {"name": "gpu"},
	"spec": {"constraints": [{"name": _path, "value": value}]},
}

_report(objects, document) := testing.report(concat("\n---\n", [json.marshal(o) |
	some o in array.concat(objects, [document])
]))

_status(versions, value) := _report(_nodes(versions), _ours(value)).constraints[0].status

test_it_holds_on_every_node_that_has_the_label if {
	report := _report(_nodes(["570.86.15", "580.65.06"]), _ours(">= 570"))
	report.constraints[0].status == "pass"
	report.findings == []
}

test_a_failure_names_the_nodes if {
	[finding] := _report(_nodes(["550.54.15", "570.86.15", "535.104.05", "550.54.15"]), _ours(">= 570")).findings
	finding.rule == "constraint/violated"
	endswith(finding.message, `3 of the 4 nodes with that label: "550.54.15" on gpu-0, gpu-3; "535.104.05" on gpu-2`)
}

test_the_notes_name_the_nodes_that_the_message_counts if {
	[finding] := _report(_nodes(["550" | some _ in numbers.range(0, 6)]), _ours(">= 570")).findings
	endswith(finding.message, "gpu-4 and 2 more")
	endswith(finding.notes[0], "gpu-5, gpu-6")
}

test_ranges_and_equality_are_per_node_too if {
	_status(["570.86.15", "570.124.06"], "^570") == "pass"
	_status(["570"], "== 570") == "pass"
	_status(["570.86.15", "570.124.06"], "!= 570.86.15") == "fail"
}

test_it_fails_closed if {
	[finding] := _report(_nodes([]), _ours("!= 570.1")).findings
	finding.rule == "constraint/missing-reading"
	_status(["570.86.15", "unknown"], ">= 570") == "error"
	page := {"apiVersion": "v1", "kind": "NodeList", "metadata": {"continue": "next"}, "items": _nodes(["570.86.15"])}
	_report([page], _ours(">= 570")).constraints[0].status == "error"
}

_snapshot(labels) := {"apiVersion": "aicr.run/v1alpha2", "kind": "Snapshot", "measurements": [{
	"type": "NodeTopology",
	"subtypes": [{"subtype": "label", "data": labels}],
}]}

test_an_aicr_snapshot_is_read_by_node if {
	mixed := {"example.com/driver.550.1": "550.1|gpu-0", "example.com/driver.570.1": "570.1|gpu-1"}
	endswith(_report([_snapshot(mixed)], _ours(">= 570")).findings[0].message, `"550.1" on gpu-0`)
	cut := {"example.com/driver": "570.1|gpu-0 (+3 more)"}
	_report([_snapshot(cut)], _ours(">= 570")).findings[0].rule == "constraint/truncated-nodes"
}

test_text_and_recipes_keep_the_raw_reading if {
	_status(["570.86.15"], "570.86.15|gpu-0") == "pass"
	recipe := {
		"apiVersion": "aicr.run/v1alpha2",
		"kind": "RecipeResult",
		"constraints": [{"name": _path, "value": ">= 570"}],
	}
	[row] := _report(_nodes(["570.86.15"]), recipe).constraints
	[row.status, row.actual] == ["error", "570.86.15|gpu-0"]
}
