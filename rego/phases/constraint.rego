# METADATA
# description: The constraints table, with a row for each constraint and each snapshot to which it applies.
# custom:
#   needs: [recipe, audit.k8s.local/Constraints, kindless/Chart]
package audit.phases.constraint

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.results

target_rows := {"constraints": [row(result, limits.entries[result.constraint]) | some result in results.listed]}

row(result, entry) := {
	"name": entry.name,
	"expected": entry.value,
	"status": result.status,
	"actual": object.get(result, "actual", ""),
	"document": documents.by_id[entry.document].label,
	"snapshot": documents.snapshots[result.snapshot].name,
	"location": object.get(entry, "value_at", entry.at),
}
