# METADATA
# title: Release of an application's chart lacks its labels
# description: >-
#   A HelmRelease installs the chart of a Cozystack application but is not labelled as one, so it counts against no
#   budget. Older releases of Cozystack stored every application so.
# custom:
#   level: warning
#   needs: [helm.toolkit.fluxcd.io/HelmRelease]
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

object_findings contains {"at": ["metadata"], "message": message, "help": _help(_kind)} if {
	not _labelled
	message := $"{input._audit.label} installs the chart of {_kind} but lacks its labels, so it is not counted"
}

object_findings contains {"at": ["metadata"], "message": message, "help": help} if {
	_is_older
	not _kind
	not _labelled
	message := $"{input._audit.label} is an application of an older Cozystack and lacks its labels, so it is not counted"
	help := $"{_help("KIND")}, where KIND is the application's, such as Postgres"
}

_release := shape.read(input._audit.id)

_kind := min(input._audit.cluster.reservation_charts[_release.spec.chartRef.name])

_labelled if cozystack.labelled_kind(_release.metadata.labels)

_is_older if _release.spec.chart.spec.sourceRef.name in {"cozystack-apps", "cozystack-extra"}

# The upgrade that adds the labels finds applications by this one:
# https://github.com/cozystack/cozystack/blob/v1.6.2/packages/core/platform/images/migrations/migrations/22
_is_older if _release.metadata.labels["cozystack.io/ui"] == "true"

_help(kind) := $"add the labels {cozystack.group_label}: {cozystack.group} and {cozystack.kind_label}: {kind}"
