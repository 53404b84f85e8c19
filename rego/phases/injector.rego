# METADATA
# description: The injectors' configuration is read once, and each Namespace's wishes once.
# custom:
#   kinds: [workload]
#   needs: [annotated]
package audit.phases.injector

import data.audit.core.injector.chain
import data.audit.core.injector.dapr
import data.audit.core.injector.istio_values
import data.audit.core.injector.linkerd
import data.audit.core.injector.opentelemetry
import data.audit.core.injector.vault
import data.audit.core.view

cluster_index["dapr"] := dapr.index

cluster_index["istio"] := istio_values.index

cluster_index["linkerd"] := linkerd.index

cluster_index["opentelemetry"] := opentelemetry.index

cluster_index["vault"] := vault.index

default _namespace := {}

_namespace := shape.get("Namespace", "", input.name)

# A namespace that is not among the inputs has no `id`, and only the label with its name. `unknown` has a setting for
# its labels, and one for its annotations, if they are a placeholder as a whole.
namespace_index := {"namespace": object.union(object.filter(_namespace, ["id", "label", "snapshot"]), {
	"labels": view.namespace_labels(input.name),
	"annotations": object.get(_namespace, ["metadata", "annotations"], {}),
	"unknown": _unknown,
})}

_unknown[section] := {"key": section, "value": trim(problem.found, `"`), "at": view.at(_namespace, problem.path)} if {
	some section in ["labels", "annotations"]
	problem := view.unknown_at(_namespace, ["metadata", section])
}

_is_inherited(each) if each.at.object == input._audit.local.injector.namespace.id

# What is wrong with the Namespace's settings, to be reported once.
object_fact := fact if {
	fact := {
		"ignored": {each | some each in chain.ignored; _is_inherited(each)},
		"placeholders": {each | some each in chain.placeholders; _is_inherited(each)},
	}
	fact != {"ignored": set(), "placeholders": set()}
}
