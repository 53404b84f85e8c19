package audit.rules.constraint.truncated_nodes_test

import data.audit.lib.testing

rule := "constraint/truncated-nodes"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, "(+3 more)")
}

test_a_label_that_is_not_read_may_be_cut if {
	testing.quiet(rule, replace(testing.example(rule), "pool=a", "zone=a"))
}

_one_node := `
{apiVersion: v1, kind: Node, metadata: {name: a}, status: {nodeInfo: {kubeletVersion: v1.33.1}}}
---
{serverVersion: {gitVersion: v1.33.1}}
---
apiVersion: audit.k8s.local/v1alpha1
kind: Constraints
metadata: {name: platform}
spec:
  constraints:
    - {name: K8s.node.kubelet-version, value: ">= 1.32"}
    - {name: K8s.node.kubelet-version, value: ">= 1.34"}
    - {name: K8s.server.version, value: ">= 1.32"}
`

test_no_row_about_nodes_passes_while_one_is_unreadable if {
	[row.status | some row in testing.report(_one_node).constraints] == ["pass", "fail", "pass"]
	broken := concat("---\n", [_one_node, "apiVersion: v1\nkind: Node\nmetadata: {name: b\n"])
	[row.status | some row in testing.report(broken).constraints] == ["error", "fail", "pass"]
}
