# METADATA
# description: The parts that findings about injected containers share, whichever injector added them.
package audit.core.pod.wording

# A finding about one injected container.
finding(c, at, subject, message) := {
	"at": at,
	"subject": _subject(c, subject),
	"message": $"the pods of {input._audit.label} will be refused: {message}",
	"related": [{"location": {"object": input._audit.id, "path": ["metadata", "name"]}, "message": "the workload"} |
		at.object != input._audit.id
	],
}

# The containers of one injector can share a place.
_subject(c, subject) := subject if {
	c.sidecar.set
} else := trim_space($"{c.name} {subject}")

# Of a hot upgrade, the name that the SidecarSet gives both containers.
name(c) := object.get(c.sidecar, "declared", c.name)

# How to set these [kind, resource name] of an injected container. It is empty for one that is written whole, for which
# a rule's own help is right.
help(c, values) := concat(" ", array.concat(
	[$`Set the pod's annotation {concat(" and ", annotations)}.` | annotations != []],
	[advice | advice := c.sidecar.advice],
)) if {
	c.sidecar
	not c.sidecar.written
	annotations := [entry.annotation | some entry in c.sidecar.sizes; [entry.kind, entry.name] in values]
} else := ""
