package audit.core.cluster_quota_test

import data.audit.core.fixture_test as fx

team := {"labels": {"matchLabels": {"team": "a"}}}

shared(selecting, spec) := object.union(
	fx.specified("ClusterResourceQuota", "team", {"selector": selecting, "quota": spec}),
	{"apiVersion": "quota.openshift.io/v1"},
)

limit(hard) := shared(team, {"hard": hard})

namespace(name, metadata) := fx.new("Namespace", name, {"metadata": metadata})

member(name) := namespace(name, {"labels": {"team": "a"}})

within(name, item) := object.union(item, {"metadata": {"namespace": name}})

web(name, replicas) := within(name, fx.workload("Deployment", {"replicas": replicas}))

# Two namespaces of the team with 4 and 5 pods of one cpu, and one of another team.
fleet(more) := array.concat([member("a"), member("b"), web("a", 4), web("b", 5), web("c", 7)], more)

row(objects) := fx.report(objects).clusterQuotas[0]

test_an_overrun_is_raised_once_with_contributors_of_all if {
	report := fx.report(fleet([limit({"cpu": 8})]))
	[finding] := report.findings
	finding.field == "spec.quota.hard.cpu"
	finding.message == `2 namespaces together reserve 9 of requests.cpu, 1 over the 8 of cluster quota "team"`
	[share.resource | some share in finding.overrun.shares] == ["Deployment/b/web", "Deployment/a/web"]
	[quota] := report.clusterQuotas
	[quota.namespaces, quota.complete] == [["a", "b"], true]
	[use] := quota.usage
	[use.key, use.hard, use.total, use.ceiling, use.peak] == ["requests.cpu", "8", "9", "9", "12"]
	[each.quotas | some each in report.reservations] == [[], [], []]
}

test_the_shares_and_the_rest_add_up if {
	pods := [object.union(within(name, fx.pod({})), {"metadata": {"name": $"p{i}"}}) |
		some name in ["a", "b"]
		some i in numbers.range(1, 6)
	]
	[finding] := fx.report(fleet(array.concat(pods, [limit({"pods": 1})]))).findings
	[share.amount | some share in finding.overrun.shares] == ["5", "4", "1", "1", "1"]
	[finding.overrun.rest, finding.overrun.restCount] == ["9", 9]
}

cron(cpu) := within("a", fx.specified("CronJob", "report", {
	"schedule": "@daily",
	"jobTemplate": {"spec": {"template": fx.template({"containers": [fx.container("app", {"cpu": cpu}, {})]})}},
}))

test_the_rules_of_a_resource_quota_hold if {
	every more, want in {
		[limit({"cpu": 12})]: [],
		[limit({"cpu": 9})]: ["quota/exceeded-at-peak"],
		[limit({"cpu": 10}), web("a", 3), web("b", 7)]: ["quota/exceeded-at-peak", "quota/rollout-stalls"],
		[limit({"count/replicasets.apps": 2})]: ["quota/rollout-stalls", "quota/rollout-stalls"],
		[limit({"cpu": 12}), cron(4)]: ["quota/cronjob-overlap", "quota/exceeded-at-ceiling"],
		[limit({"cpu": 12}), cron(13)]: ["quota/cronjob-overlap", "quota/exceeded"],
		[limit({"limits.cpu": 99})]: ["quota/must-specify", "quota/must-specify"],
		[limit({"nvidia.com/gpu": 1})]: ["quota/ineffective-key"],
		[limit({"requests.storage": "512m"})]: ["quota/suspicious-quantity"],
		[limit({"storage": 1})]: ["quota/invalid-policy"],
		[limit({"pods": 99}), within("a", fx.workload("DaemonSet", {}))]: ["quota/incomplete"],
		[limit({"pods": 99}), within("a", fx.quota({"pods": 1}))]: ["quota/exceeded"],
		[shared(team, {"hard": {"pods": 0}, "scopes": ["BestEffort"]})]: [],
		[shared(team, {"hard": {"pods": 8}, "scopes": ["NotBestEffort"]})]: ["quota/exceeded"],
		[shared(team, {"hard": {"cpu": 8}, "scopes": ["BestEffort"]})]: ["quota/invalid-policy"],
		[shared(team, {"Hard": {"pods": 1}})]: ["input/misspelt-field"],
		[object.union(limit({"pods": 99}), {"status": {"total": {"used": {"pods": 50}}}})]: [],
	} {
		[rule | some rule in fx.rules(fleet(more)); rule != "input/duplicate-object"] == want
	}
}

test_what_every_namespace_is_given_counts_and_is_no_overrun if {
	objects := fleet([member("empty"), limit({"configmaps": 0})])
	fx.rules(objects) == []
	row(objects).usage[0].total == "3"
	fx.rules(array.concat(objects, [within("a", fx.new("ConfigMap", "settings", {}))])) == ["quota/exceeded"]
}

expression(key, how, values) := {"labels": {"matchExpressions": [{
	"key": key,
	"operator": how,
	"values": values,
}]}}

test_selection if {
	owned := namespace("d", {"labels": {"team": "a"}, "annotations": {"owner": "x"}})
	every selecting, want in {
		team: ["a", "b", "d"],
		object.union(team, {"annotations": {"owner": "x"}}): ["d"],
		{"labels": null, "annotations": {"owner": "x"}}: ["d"],
		expression("kubernetes.io/metadata.name", "In", ["a", "c"]): ["a", "c"],
		expression("team", "DoesNotExist", []): [],
	} {
		quota := row(fleet([owned, shared(selecting, {"hard": {"pods": 99}})]))
		[quota.namespaces, quota.complete] == [want, true]
	}
}

test_a_selector_that_is_refused if {
	every selecting in [
		null, {}, {"annotations": {}}, {"labels": {}, "annotations": {"owner": "x"}}, {"annotations": {"a b": "x"}},
		expression("team", "Among", ["a"]), {"labels": {"matchLabels": {"team": true}}},
	] {
		report := fx.report(fleet([shared(selecting, {"hard": {"pods": 1}})]))
		[finding.rule | some finding in report.findings] == ["quota/invalid-policy"]
		report.clusterQuotas == []
	}
}

test_what_is_not_known_leaves_the_row_incomplete if {
	every more, rule in {
		[shared({"labels": {"matchLabels": {"team": "${TEAM}"}}}, {"hard": {"pods": 1}})]: "input/unresolved-value",
		[shared({"labels": {"matchLabels": {"${KEY}": "a"}}}, {"hard": {"pods": 1}})]: "input/unresolved-value",
		[shared("${SELECTOR}", {"hard": {"pods": 1}})]: "input/unresolved-value",
		[shared(team, "${QUOTA}")]: "input/unresolved-value",
		[shared(team, {"hard": {"pods": 1}, "scopes": ["${SCOPE}"]})]: "input/unresolved-value",
		[limit({"pods": "${PODS}"})]: "input/unresolved-value",
		[limit({"pods": 99}), namespace("c", {"labels": {"team": "${TEAM}"}})]: "quota/incomplete",
		[limit({"pods": 99}), within("b", fx.workload("DaemonSet", {}))]: "quota/incomplete",
	} {
		report := fx.report(fleet(more))
		[finding.rule | some finding in report.findings] == [rule]
		report.clusterQuotas[0].complete == false
	}
}

test_a_placeholder_that_cannot_decide_is_no_gap if {
	row(fleet([limit({"pods": 99}), namespace("c", {"labels": {"team": "b", "site": "${SITE}"}})])).complete
}

test_a_namespace_may_be_in_what_could_not_be_read if {
	text := concat("\n---\n", [json.marshal(limit({"pods": 1})), json.marshal(web("c", 7)), "kind: [Namespace"])
	[quota] := audit.check(text, "").clusterQuotas
	quota.complete == false
	some reason in quota.incomplete
	contains(reason.message, `may select namespace "c", whose Namespace may be missing`)
}

test_an_overrun_by_assumed_sizes_is_a_warning if {
	meshed := namespace("c", {"labels": {"team": "a", "istio-injection": "enabled"}})
	"quota/may-be-refused" in fx.rules(fleet([meshed, limit({"cpu": 16})]))
}

test_the_parts_of_a_custom_resource_count if {
	database := fx.specified("Cluster", "db", {"instances": 3, "resources": {"requests": {"cpu": 2}}})
	objects := fleet([limit({"cpu": 14}), within("b", object.union(database, {"apiVersion": "postgresql.cnpg.io/v1"}))])
	[finding] := fx.report(objects).findings
	[finding.overrun.used, finding.overrun.shares[0].resource] == ["15", "Cluster/b/db"]
}
