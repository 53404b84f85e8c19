# METADATA
# description: The parts that findings about sidecars share.
# custom:
#   needs: [apps.kruise.io/SidecarSet]
package audit.core.sidecar.about

# A finding at a place in a SidecarSet, about the pods of the workload being evaluated.
pods(at, subject, message) := {
	"at": at,
	"subject": subject,
	"message": message,
	"related": [{"location": {"object": input._audit.id, "path": ["metadata", "name"]}, "message": "the workload"}],
}

# The same for an evaluated expression. The outcome follows the expression and its variable.
expression(evaluated, outcome) := pods(leaf.at, "", message) if {
	leaf := evaluated.leaf
	message := concat("", [
		$`for {input._audit.label}, {leaf.kind}.{leaf.name} "{leaf.shown}" `,
		$`with {leaf.name} = {evaluated.amount} {outcome}`,
	])
}

# The findings for the refusals of one kind.
refused(code) := {{"at": refusal.at, "message": message} |
	some item in input._audit.cluster.sidecar.items
	some refusal in input._audit.cluster.sidecar.refusals[item.id]
	refusal.code == code
	message := $"OpenKruise will refuse {item.label}: {refusal.text}"
}
