# METADATA
# description: Bounds on work that grows as a product, such as constraints times snapshots.
package audit.core.constraint.limits

import data.audit.core.constraint.chains
import data.audit.core.constraint.documents

max_checks := 100000

max_rows := 20000

written := sum([size(document.id) | some document in documents.listed])

size(id) := 1 + count(documents.by_id[id].constraints)

with_mixins := {id: total |
	some id, mixins in chains.own_mixins
	total := size(id) + sum([size(mixin.id) | some mixin in mixins])
}

inherited := sum([with_mixins[member] | some chain in chains.chain; some member in chain.members])

checks := written * count(documents.snapshots)

exceeded := sprintf(
	"%d constraints and documents against %d snapshots make %d checks, over the limit of %d",
	[written, count(documents.snapshots), checks, max_checks],
) if {
	checks > max_checks
} else := sprintf(
	"the overlays inherit %d constraints and documents, over the limit of %d",
	[inherited, max_checks],
) if {
	inherited > max_checks
}

# Every constraint by id; none when there are too many to check.
entries := {entry.id: entry |
	not exceeded
	some document in documents.listed
	some entry in document.constraints
}
