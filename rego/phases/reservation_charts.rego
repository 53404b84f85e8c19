# METADATA
# description: Indexes the charts of Cozystack's definitions, to recognise a release that lacks its labels.
# custom:
#   needs: [cozystack.io/ApplicationDefinition]
package audit.phases.reservation_charts

import data.audit.core.reservation.declarations

cluster_index := {chart: {kind | some kind in kinds} | some chart, kinds in pairs.group(_charts)}

_charts contains [chart, definition.spec.application.kind] if {
	some definition in declarations.all_definitions
	chart := definition.spec.release.chartRef.name
	is_string(chart)
}
