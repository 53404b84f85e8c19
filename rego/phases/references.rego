# METADATA
# description: Workloads name ServiceAccounts and classes. The names that no object has are judged for the whole target.
# custom:
#   kinds: [workload]
#   needs: [referring]
package audit.phases.references

import data.audit.core.admission.hidden
import data.audit.core.admission.references

object_fact := {"named": references.named, "absent": references.absent} if references.named != []

namespace_fact := {
	"namespace": input.name,
	"absent": _absent,
	"used": _used,
	"hides_anything": _hides_anything,
	"hides_accounts": _hides_accounts,
}

_absent := [reference | some fact in input.facts.references; some reference in fact.absent]

_lacks_account if _absent[_].kind == "ServiceAccount"

_used := {[kind, references.scope(kind, input.name), name] |
	some fact in input.facts.references
	some [kind, _, name] in fact.named
	_may_be_asked_for(kind)
}

_may_be_asked_for(kind) if kind != "ServiceAccount"

_may_be_asked_for("ServiceAccount") if _lacks_account

default _hides_anything := false

_hides_anything if hidden.anything

default _hides_accounts := false

_hides_accounts if {
	_lacks_account
	hidden.accounts
}
