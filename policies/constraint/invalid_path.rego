# METADATA
# title: A constraint's name is not a measurement path
# description: A name is Type.subtype.key or Type.subtype[selector].key, and is case-sensitive.
# custom:
#   level: error
#   needs: [recipe, audit.k8s.local/Constraints]
#   help: Write a path such as K8s.server.version or NetworkTopology.pfs[0].rail.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: k8s.server.version, value: ">= 1.32"}
package audit.rules.constraint.invalid_path

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.paths
import data.audit.core.constraint.static

target_findings contains static.finding(entry, entry.name_at, message) if {
	some id, why in static.invalid_path
	entry := limits.entries[id]
	message := sprintf("the name %s is not a path: %s%s", [documents.quoted(entry.name), why, paths.hint(entry.name)])
}
