# METADATA
# title: Preset name is deprecated
# description: >-
#   The flat preset names keep their old figures, which from medium up are not those of the same size in any series.
# custom:
#   level: note
#   needs: [application]
#   help: Use the current name of the same size.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: ExternalDNS
#     metadata: {name: dns, namespace: tenant-acme}
#     spec: {resourcesPreset: medium}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: externaldns}
#     spec: {application: {kind: ExternalDNS}}
package audit.rules.reservation.legacy_preset

import data.audit.core.reservation.sums

namespace_findings contains {"at": remark.at, "message": message} if {
	some remark in sums.remarks
	remark.code == "legacy-preset"
	message := $`{remark.subject} uses the deprecated preset "{remark.name}"; "{remark.suggestion}" is the same size`
}
