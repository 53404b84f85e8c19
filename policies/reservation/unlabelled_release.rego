# METADATA
# title: Release of an application's chart lacks its labels
# description: >-
#   A HelmRelease installs the chart of a Cozystack application but is not labelled as one, so it counts against no
#   budget.
# custom:
#   level: warning
#   needs: [cozystack.io/ApplicationDefinition]
#   kinds: [helm.toolkit.fluxcd.io/HelmRelease]
#   help: >-
#     Write it as an object of group apps.cozystack.io, or add the application.group and application.kind labels.
#   example: |
#     apiVersion: helm.toolkit.fluxcd.io/v2
#     kind: HelmRelease
#     metadata: {name: cache, namespace: tenant-acme}
#     spec: {chartRef: {kind: ExternalArtifact, name: redis-chart}}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: redis}
#     spec:
#       application: {kind: Redis}
#       release: {chartRef: {name: redis-chart}}
package audit.rules.reservation.unlabelled_release

import data.audit.core.reservation.cozystack

object_findings contains {"at": ["metadata"], "message": message, "help": help} if {
	kind := min(input._audit.cluster.reservation_charts[input.spec.chartRef.name])
	not labelled
	message := $"{input._audit.label} installs the chart of {kind} but lacks its labels, so it is not counted"
	help := $"add the labels {cozystack.group_label}: {cozystack.group} and {cozystack.kind_label}: {kind}"
}

labelled if cozystack.labelled_kind(input.metadata.labels)
