# METADATA
# description: Each namespace's level of the Pod Security Standards is read once.
# custom:
#   needs: [secured]
package audit.phases.pod_security

import data.audit.core.admission.levels
import data.audit.core.admission.signs

cluster_index := {"server_minors": levels.server_minors, "shows_mutator": _shows_mutator}

default _shows_mutator := false

_shows_mutator if signs.mutator

namespace_index := levels.enforced(item, input._audit.cluster.pod_security.server_minors) if {
	item := shape.get("Namespace", "", input.name)
}
