# METADATA
# description: A gap is one reason why a namespace's figures hold only a part of what it will use.
package audit.core.quota.gap

import data.audit.core.view

# The cause is a view, or anything else with a label and snapshot. The message is a clause that names it.
new(reason, cause, at, message) := {
	"reason": reason,
	"message": message,
	"resource": cause.label,
	"snapshot": cause.snapshot,
	"location": at,
}

# The same for a cause that another finding reports already, so that quota/incomplete does not.
reported(reason, cause, at, message) := object.union(new(reason, cause, at, message), {"reported": true})

# The reason for a value that is not known yet, by the code of its problem.
to_come := {"pending": "pending-value", "placeholder": "unresolved-value"}

# The gap that a field which could not be read leaves.
of_problem(problem) := new("pending-value", problem.of, problem.at, _text(problem)) if {
	problem.code == "pending"
} else := reported("unresolved-value", problem.of, problem.at, _text(problem)) if {
	problem.code == "placeholder"
} else := new("invalid-field", problem.of, problem.at, $"{_text(problem)}, so it may be a patch") if {
	view.left_to_base(problem)
} else := reported("invalid-field", problem.of, problem.at, _text(problem))

_text(problem) := $"{problem.of.label} is not counted: {view.complaint(problem)}"
