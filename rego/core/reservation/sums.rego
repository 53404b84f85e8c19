# METADATA
# description: What the applications of one namespace reserve together, and which of them could not be evaluated.
# custom:
#   needs: [application]
package audit.core.reservation.sums

import data.audit.core.place
import data.audit.core.reservation.application
import data.audit.core.reservation.cozystack

default written := []

written := input.facts.reservation

# Every application that counts, as `{"application", "outcome"}`.
counted := array.concat([each | some each in written; not replaced(each.application)], implied)

# An application that is given in both forms is one, and the object wins over the release that stores it.
replaced(app) if {
	app.stored
	[app.type, app.release] in objects
}

replaced(app) if {
	app.type == "apps.cozystack.io/ComputePlane"
	pools_are_rendered
}

objects contains [each.application.type, each.application.release] if {
	some each in written
	not each.application.stored
}

# Newer charts render a ComputePlane's pools as releases of their own, which a dump of the cluster holds.
pools_are_rendered if {
	some type in [cozystack.release_type, cozystack.type_of("KubernetesNodes")]
	some item in inventory.list(type, input.name)
	item.metadata.labels["helm.toolkit.fluxcd.io/name"] == "computeplane"
	some each in written
	each.application.values.object == item._audit.id
	each.application.type == "apps.cozystack.io/KubernetesNodes"
}

# A Tenant's flag installs a module with empty values, unless the inputs say more about it.
implied := [{"application": app, "outcome": implied_outcome(module, app.type)} |
	some module in input._audit.cluster.reservation.modules[input.name]
	app := {
		"type": cozystack.type_of(module.kind),
		"name": sprintf("the %s that %s implies", [module.kind, module.tenant]),
		"resource": concat("/", [module.kind, input.name, lower(module.kind)]),
		"values": module.at,
		"kind_at": module.at,
	}
	not app.type in {each.application.type | some each in written}
	not replaced(app)
]

implied_outcome(module, type) := {"failure": {"code": "unresolved", "name": module.placeholder, "spot": {}}} if {
	module.placeholder
} else := application.outcome(application.kinds[type].plan, null)

# The part of the namespace's total that comes from declarations. An application that failed adds nothing to it.
reserved := amounts.sum([each.total | some each in contributors])

contributors := [{"resource": resource(app), "total": each.outcome.amounts, "declared": true, "location": start(app)} |
	some each in counted
	each.outcome.amounts != {}
	app := each.application
]

resource(app) := object.get(app, "resource", app.name)

start(app) := app.values if app.resource

else := {"object": app.values.object}

# Each failure and each remark, with its `application` and the place that it is `at`.
failures := [located(each.application, each.outcome.failure) | some each in counted]

remarks := [located(each.application, remark) |
	some each in counted
	each.outcome.remarks
	some remark in each.outcome.remarks
]

located(app, problem) := object.union(problem, {"application": app, "at": position(app, problem)})

position(app, problem) := app.kind_at if {
	not problem.spot
} else := object.union(problem.spot, place.below(app.values, object.get(problem.spot, "path", [])))

gaps := [gap |
	some failure in failures
	gap := {
		"reason": failure.code,
		"message": sprintf("%s could not be evaluated: %s", [failure.application.name, cause(failure)]),
		"resource": resource(failure.application),
		"location": failure.at,
	}
]

cause(failure) := "its schema is not among the inputs" if {
	failure.code == "no-definition"
} else := "nothing declares what its kind reserves" if {
	failure.code == "no-declaration"
} else := "the declaration of its kind is invalid" if {
	failure.code == "invalid-declaration"
} else := sprintf("%s holds %q, which is not known yet", [field(failure), failure.name]) if {
	failure.code in {"unresolved", "pending"}
} else := sprintf("%s %s", [field(failure), failure.detail]) if {
	failure.code == "invalid-values"
} else := sprintf("%s %q: %s", [failure.step.role, failure.step.name, failure.detail]) if {
	failure.code == "evaluation-failed"
} else := failure.detail

hint(problem) := sprintf("; did you mean %q?", [problem.suggestion]) if problem.suggestion

else := ""

field(problem) := replace(concat(".", [step_name(step) | some step in problem.at.path]), ".[", "[")

step_name(step) := sprintf("[%d]", [step]) if is_number(step)

else := step
