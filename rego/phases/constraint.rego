# METADATA
# description: The constraints and recipes tables, with a row for each of them and each snapshot to which it applies.
# custom:
#   needs: [recipe, audit.k8s.local/Constraints, kindless/Chart]
package audit.phases.constraint

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.results
import data.audit.core.constraint.scope

target_rows := {
	"constraints": [row(result, limits.entries[result.constraint]) | some result in results.listed],
	"recipes": [{"document": document.label, "snapshot": cluster.name, "location": {"object": document.id}} |
		not results.excess
		some cluster in documents.snapshots
		some id in scope.applied[cluster.id]
		document := documents.by_id[id]
		documents.is_aicr(document)
	],
}

row(result, entry) := {
	"name": entry.name,
	"expected": entry.value,
	"status": result.status,
	"actual": object.get(result, "actual", ""),
	"document": documents.by_id[entry.document].label,
	"snapshot": documents.snapshots[result.snapshot].name,
	"location": object.get(entry, "value_at", entry.at),
}
