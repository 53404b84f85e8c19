# METADATA
# description: What the applications of one namespace reserve together, and which of them could not be evaluated.
# custom:
#   needs: [application]
package audit.core.reservation.sums

import data.audit.core.place
import data.audit.core.reservation.application
import data.audit.core.reservation.cozystack

# Every application that counts, in the form of application.fact.
counted := array.concat(object.get(input.facts, "reservation", []), implied)

# A Tenant's flag installs a module with empty values, unless the inputs say more about it.
implied := [app |
	some module in input._audit.cluster.reservation.modules[input.name]
	type := cozystack.type_of(module.kind)
	not type in {each.type | some each in input.facts.reservation}
	app := {
		"type": type,
		"resource": concat("/", [module.kind, input.name, lower(module.kind)]),
		"implied_by": module.tenant,
		"values": module.at,
		"outcome": implied_outcome(module, type),
	}
]

implied_outcome(module, type) := {"failure": module.failure} if {
	module.failure
} else := application.follow(input._audit.cluster.reservation.kinds[type].plan, null)

# The part of the namespace's total that comes from declarations. An application that failed adds nothing to it.
reserved := amounts.sum([contributor.total | some contributor in contributors])

contributors := [contributor |
	some app in counted
	app.outcome.amounts != {}
	contributor := {
		"resource": app.resource,
		"total": app.outcome.amounts,
		"working": object.get(app.outcome, "working", {}),
		"declared": true,
		"location": _declared_at(app),
	}
]

_declared_at(app) := app.values if {
	app.implied_by
} else := {"object": app.values.object}

# Each failure and remark, with its `application`, the `subject` of a message about it, and the place that it is `at`.
failures := [located(app, app.outcome.failure) | some app in counted]

remarks := [located(app, remark) | some app in counted; some remark in app.outcome.remarks]

located(app, problem) := object.union(problem, {"application": app, "subject": name(app), "at": position(app, problem)})

name(app) := sprintf("the %s that %s implies", [split(app.resource, "/")[0], app.implied_by]) if {
	app.implied_by
} else := app.resource

# A problem without a spot is about the kind.
position(app, problem) := app.values if {
	app.implied_by
} else := object.union(problem.spot, place.below(app.values, object.get(problem.spot, "path", []))) if {
	problem.spot
} else := {"object": app.values.object, "path": ["metadata", "labels", cozystack.kind_label]} if {
	app.values.path == ["spec", "values"]
} else := {"object": app.values.object, "path": ["kind"]}

# In the form of the quota area's gaps.
gaps := [gap |
	some failure in failures
	in_snapshot := shape.read(failure.application.values.object).snapshot
	gap := {
		"reason": failure.code,
		"message": sprintf("%s could not be evaluated: %s", [failure.subject, cause(failure)]),
		"resource": failure.application.resource,
		"declared": true,
		"location": failure.at,
		"snapshot": in_snapshot,
		"reported": is_reported(failure, in_snapshot),
	}
]

# A snapshot gets no findings of its own, and a value that only a live cluster knows is no mistake.
default is_reported(_, _) := false

is_reported(failure, false) if failure.code != "pending"

is_reported(failure, true) if failure.code in {"invalid-declaration", "unresolved"}

cause(failure) := "its schema is not among the inputs" if {
	failure.code == "no-definition"
} else := "nothing declares what its kind reserves" if {
	failure.code == "no-declaration"
} else := "the declaration of its kind is invalid" if {
	failure.code == "invalid-declaration"
} else := sprintf("%s is %q, which is not known until it is deployed", [field(failure), failure.name]) if {
	failure.code in {"unresolved", "pending"}
} else := sprintf("%s %s", [field(failure), failure.detail]) if {
	failure.code == "invalid-values"
} else := sprintf("%s %q: %s", [failure.step.role, failure.step.name, failure.detail]) if {
	failure.code == "evaluation-failed"
} else := failure.detail

hint(problem) := sprintf("; did you mean %q?", [problem.suggestion]) if problem.suggestion

else := ""

# For input/unresolved-value.
placeholders := [{"at": failure.at, "message": sprintf("%s: %s", [failure.subject, cause(failure)])} |
	some failure in failures
	failure.code == "unresolved"
]

field(problem) := replace(concat(".", [step_name(step) | some step in problem.at.path]), ".[", "[")

step_name(step) := sprintf("[%d]", [step]) if is_number(step)

else := step
