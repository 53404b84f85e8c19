# METADATA
# description: The kinds of which deploying the namespace may create objects that the target does not show.
# custom:
#   needs: [referring]
package audit.core.admission.hidden

import data.audit.core.quota.gaps

_catalog := data.audit.catalog.admission.hiding

# Objects of any kind may be missing.
anything if {
	some gap in gaps.found
	gap.reason in _catalog.anything
}

# A chart or a kro instance that was not expanded.
anything if {
	some item in input._audit.cluster.quota.pod_makers[input.name]
	some gap in gaps.found
	gap.resource == item.label
}

accounts if anything

accounts if {
	some gap in gaps.found
	gap.reason in _catalog.accounts
}

# An operator gives its instance's pods an account.
accounts if {
	some kind in inventory.kinds(input.name)
	contains(kind.type, "/")
	_is_instance(shape.list(kind.type, input.name)[0])
}

# A row has a gap for a graph's node only if that could change a sum.
accounts if {
	some gap in kro.gaps(input.name)
	gap.type == "ServiceAccount"
}

_is_instance(item) if item.declared

_is_instance(item) if input._audit.cluster.reservation.kinds[item.type]
