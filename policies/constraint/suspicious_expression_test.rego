package audit.rules.constraint.suspicious_expression_test

import data.audit.lib.testing

rule := "constraint/suspicious-expression"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, "compares with 1.32.0 alone")
}

with_constraint(name, value) := replace(replace(testing.example(rule), "== 1.32", value), "K8s.server.version", name)

test_doubtful if {
	every pair in [
		["OS.release.VERSION_ID", "=> 22.04"],
		["K8s.node.kernel-version", ">= 6.8.0-1030-aws"],
		["K8s.server.version", "== 1.34.3-gke.1"],
		["K8s.server.version", ">= 1.34-gke.1"],
		["K8s.node.kubelet-version", "1.33.5"],
		["K8s.server.version", "!= 1.32"],
		["NodeTopology.taint.dedicated", "NoSchedule"],
	] {
		testing.fires(rule, with_constraint(pair[0], pair[1]))
	}
}

test_sound if {
	every pair in [
		["K8s.server.version", "== 1.32.4"],
		["K8s.server.version", "v1.33.5-eks-3025e55"],
		["K8s.server.version", ">= 1.34.3-gke.1318000 < 1.35.0"],
		["K8s.server.version", "1.33.x"],
		["OS.release.VERSION_ID", "== 24.04"],
		["NodeTopology.label.zone", "a|gpu-1"],
	] {
		testing.quiet(rule, with_constraint(pair[0], pair[1]))
	}
}

test_an_unquoted_inequality_loses_its_operator if {
	quoted := with_constraint("OS.release.ID", "!= cos")
	testing.quiet(rule, quoted)
	contains(testing.findings(rule, replace(quoted, `"!= cos"`, "!= cos"))[0].message, "drops the unquoted != as a tag")
	testing.fires(rule, replace(with_constraint("NodeTopology.gpu-nodes.label", "x"), `"x"`, "! drain"))
}
