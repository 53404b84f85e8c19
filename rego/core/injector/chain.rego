# METADATA
# description: >-
#   The injectors that a label or an annotation sets off, in the order of their webhooks' names: Dapr, Istio, then
#   OpenKruise, Linkerd, OpenTelemetry and Vault. Each is one module, with its data in policies/injector and its
#   triggers in rego/kinds.yaml, and has some of these rules:
#   `added`, its containers; `undecided`, the settings that are not known yet and keep it from deciding; `denials`;
#   `ignored`, what it passes over; `gaps`; and `marks`, the annotations by which it knows a pod that it has injected.
# custom:
#   needs: [annotated]
package audit.core.injector.chain

import data.audit.core.injector.after_kruise
import data.audit.core.injector.asked
import data.audit.core.injector.dapr
import data.audit.core.injector.istio
import data.audit.core.injector.linkerd
import data.audit.core.injector.opentelemetry
import data.audit.core.injector.step
import data.audit.core.injector.vault
import data.audit.core.pod.workload
import data.audit.core.quota.gap

containers := step.applied(_after_opentelemetry, step.counted([c | some c in vault.added]))

_after_opentelemetry := step.applied(_after_linkerd, step.counted([c | some c in opentelemetry.added]))

_after_linkerd := step.applied(after_kruise.containers, step.counted([c | some c in linkerd.added]))

# {"at", "by", "why"}
denials contains each if some each in istio.denials

denials contains each if some each in vault.denials

# {"at", "why", "help"}
ignored contains each if some each in dapr.ignored

ignored contains each if some each in istio.ignored

ignored contains each if some each in linkerd.ignored

ignored contains each if some each in opentelemetry.ignored

marks := object.union_n(array.concat([istio.marks | istio.added], [vault.marks | vault.added]))

_undecided contains ["Dapr", setting] if some setting in dapr.undecided

_undecided contains ["Istio", setting] if some setting in istio.undecided

_undecided contains ["Linkerd", setting] if some setting in linkerd.undecided

_undecided contains ["OpenTelemetry", setting] if some setting in opentelemetry.undecided

_undecided contains ["Vault", setting] if some setting in vault.undecided

# What a Namespace says is reported once, and not for each of its workloads.
_about(at) := asked.namespace if {
	at.object == asked.namespace.id
} else := workload.item

_left_out(title, setting) := concat("", [
	$"the pods of {_about(setting.at).label} are counted without what {title} may inject: ",
	$"{asked.shown(setting)}, which is not known until it is deployed",
])

_is_pending(setting) if contains(setting.value, "<pending: ")

placeholders contains {"at": setting.at, "message": _left_out(title, setting)} if {
	some [title, setting] in _undecided
	not _is_pending(setting)
}

gaps contains gap.reported("unresolved-value", _about(each.at), each.at, each.message) if some each in placeholders

gaps contains gap.new("pending-value", _about(setting.at), setting.at, _left_out(title, setting)) if {
	some [title, setting] in _undecided
	_is_pending(setting)
}

gaps contains gap.reported("sidecar-not-sized", workload.item, denial.at, message) if {
	some denial in denials
	message := $"{input._audit.label} is counted without its sidecars, as {denial.by} refuses its pods"
}

gaps contains each if some each in istio.gaps

gaps contains each if some each in opentelemetry.gaps
