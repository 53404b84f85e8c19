package audit.core.pod.strategy_test

import data.audit.core.fixture_test as fx

refused := ["quota/invalid-resources"]

deployment(strategy) := fx.rules([fx.whole("Deployment", {"strategy": strategy})])

updated(kind, strategy) := fx.rules([fx.whole(kind, {"updateStrategy": strategy})])

rolling(surge, unavailable) := {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}

test_a_deployment_must_be_able_to_move if {
	deployment(rolling(0, "0%")) == refused
	deployment(rolling(0, "1%")) == []
	deployment(rolling(0, null)) == []
}

test_percentages_above_all_pods if {
	deployment(rolling("200%", "100%")) == []
	deployment(rolling(1, 101)) == []
	deployment(rolling(1, "101%")) == refused
	updated("DaemonSet", rolling("101%", 0)) == refused
}

test_types if {
	deployment({"type": ""}) == []
	deployment({"type": "OnDelete"}) == refused
	updated("DaemonSet", {"type": "Recreate"}) == refused
	updated("StatefulSet", {"type": "Recreate"}) == refused
	updated("StatefulSet", {"type": "${TYPE}"}) == []
	updated("StatefulSet", {"type": null}) == []
}

test_rolling_update_beside_another_type if {
	deployment({"type": "Recreate", "rollingUpdate": {}}) == refused
	deployment({"type": "Recreate", "rollingUpdate": null}) == []
	updated("StatefulSet", {"type": "OnDelete", "rollingUpdate": {"partition": 1}}) == refused
	updated("StatefulSet", {"type": "OnDelete", "rollingUpdate": null}) == []
	updated("DaemonSet", object.union({"type": "OnDelete"}, rolling(1, 1))) == []
}

test_a_daemon_set_takes_exactly_one_bound if {
	updated("DaemonSet", rolling(1, 0)) == []
	updated("DaemonSet", rolling(1, null)) == refused
	updated("DaemonSet", rolling(null, 0)) == refused
	fx.rules([fx.workload("DaemonSet", {"updateStrategy": rolling(1, null)})]) == []
}

test_a_stateful_set_has_max_unavailable_from_1_37 if {
	every bound, want in {0: refused, "101%": refused, 1: [], "100%": []} {
		set := fx.whole("StatefulSet", {"updateStrategy": {"rollingUpdate": {"maxUnavailable": bound}}})
		fx.rules([set, fx.kubernetes(37)]) == want
		fx.rules([set, fx.kubernetes(36)]) == []
	}
}

test_a_variable_is_not_judged if deployment(rolling("${SURGE}", 0)) == ["input/unresolved-value"]

test_kruise if {
	updated("CloneSet", {"maxUnavailable": 0}) == refused
	updated("CloneSet", rolling(1, 0)) == []
	daemon := object.union(fx.whole("DaemonSet", {}), {"apiVersion": "apps.kruise.io/v1alpha1"})
	fx.rules([object.union(daemon, {"spec": {"updateStrategy": rolling(1, null)}})]) == []
	fx.rules([object.union(daemon, {"spec": {"updateStrategy": rolling(1, 1)}})]) == refused
}

canary(fields) := fx.rules([fx.whole("Rollout", {"strategy": {"canary": fields}})])

test_argo_rollouts if {
	canary({"maxSurge": 0, "maxUnavailable": 0}) == refused
	canary({"maxSurge": 0}) == []
	steps := [{"setCanaryScale": {"replicas": 1}}]
	canary({"steps": steps}) == refused
	canary({"steps": steps, "trafficRouting": {}}) == []
}
