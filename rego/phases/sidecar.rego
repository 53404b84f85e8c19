# METADATA
# description: SidecarSets are validated once, matched to each namespace once, and sized for each workload.
# custom:
#   kinds: [workload]
#   needs: [apps.kruise.io/SidecarSet]
package audit.phases.sidecar

import data.audit.core.sidecar.injection
import data.audit.core.sidecar.matching
import data.audit.core.sidecar.sets
import data.audit.core.view

cluster_index := {
	"items": sets.items,
	"refusals": sets.refusals,
	"conflicts": sets.conflicts,
	"unresolved": sets.unresolved,
	"sets": sets.accepted,
	"selectors": [each.selector | some each in sets.accepted],
	"namespace_selectors": [each.namespace_selector | some each in sets.accepted],
}

_labels := view.namespace_labels(input.name)

namespace_index := {
	"selected": {i | some i in selector.matching(input._audit.cluster.sidecar.namespace_selectors, _labels)},
	"excluded": _excluded,
}

# The namespaces that OpenKruise's Helm chart hides from its webhook.
_excluded if {
	input.name in {"kube-system", "kruise-system"}
} else if {
	_labels["control-plane"] == "openkruise"
} else := false

object_fact := {
	"id": input._audit.id,
	"by_labels": matching.possible,
	"doubled": [c.sidecar.at | some c in injection.sidecars; c.name != c.sidecar.declared],
}

namespace_fact := {
	"selected": {i | some fact in input.facts.sidecar; some i in fact.by_labels} & input._audit.local.sidecar.selected,
	"doubled": {at | some fact in input.facts.sidecar; some at in fact.doubled},
} if {
	input.facts.sidecar
}
