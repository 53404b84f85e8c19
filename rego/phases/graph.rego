# METADATA
# description: One row for each kro definition among the inputs.
# custom:
#   needs: [graph]
package audit.phases.graph

target_rows := {"graphs": [row |
	some definition in kro.definitions()
	row := object.union(object.remove(definition.row, ["location"]), {"location": definition.at})
]}
