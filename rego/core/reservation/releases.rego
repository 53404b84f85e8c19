# METADATA
# description: The HelmReleases that are applications, whose pods a declaration accounts for.
# custom:
#   needs: [application]
package audit.core.reservation.releases

import data.audit.core.reservation.cozystack

# A comprehension is worked out once, where a `contains` rule would run again for each id that is looked up.
ids := {item._audit.id |
	some item in inventory.labelled(cozystack.release_type, cozystack.group_label, cozystack.group)
	cozystack.labelled_kind(item.metadata.labels)
}
