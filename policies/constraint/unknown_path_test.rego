package audit.rules.constraint.unknown_path_test

import data.audit.lib.testing

rule := "constraint/unknown-path"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `did you mean "OS.release.ID"?`)
}

test_any_key_of_an_open_subtype_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "OS.relase.ID", "OS.release.ANYTHING"))
}

test_hints if {
	every name, hint in {
		"K8s.server.verison": `did you mean "K8s.server.version"?`,
		"K8s.server.release": "K8s.server has version, platform, goVersion",
		"NetworkTopology.pfs.rail": "are chosen as in pfs[0]",
		"NetworkTopology.pfs[0].rial": `did you mean "NetworkTopology.pfs[0].rail"?`,
		"NetworkTopology.pfs[numanode=0].rail": `did you mean "NetworkTopology.pfs[numaNode=0].rail"?`,
	} {
		[finding] := testing.findings(rule, replace(testing.example(rule), "OS.relase.ID", sprintf("%q", [name])))
		contains(finding.message, hint)
	}
}
