# METADATA
# description: The pod as OpenKruise leaves it, which is what the later injectors see.
# custom:
#   needs: [annotated]
package audit.core.injector.after_kruise

import data.audit.core.injector.before_kruise
import data.audit.core.pod.own
import data.audit.core.sidecar.injector as openkruise

containers := openkruise.containers if {
	openkruise.containers
} else := before_kruise.containers if {
	before_kruise.containers
} else := own.containers

names := {c.name | some c in containers}
