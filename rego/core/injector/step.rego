# METADATA
# description: One step of the chain of injectors.
# custom:
#   needs: [annotated]
package audit.core.injector.step

# For the second result, an injector whose sizes are only assumed is not installed.
counted(added) := [c | some c in added; not c.sidecar.guess] if {
	input._audit.certain
} else := added

# The pod's containers with those that one injector adds.
applied(containers, []) := containers

applied(containers, added) := array.flatten([
	[c | some c in added; c.first],
	[c | some c in containers; not c in overridden],
	[c | some c in added; not c.first],
]) if {
	added != []
	overridden := [c.sidecar.overrides | some c in added]
}
