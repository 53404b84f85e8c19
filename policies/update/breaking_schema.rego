# METADATA
# title: kro will refuse this change to a definition's schema
# description: >-
#   Instances that exist might not fit the new schema, so kro keeps the earlier CRD and reports "breaking changes
#   detected". Only a run with `--base` can see this.
# custom:
#   level: error
#   help: >-
#     Keep the field as it was, or define a new kind. If every instance fits, annotate the definition with
#     kro.run/allow-breaking-changes: "true".
#   needs: [--base]
#   example: |
#     # at the base
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1alpha1, kind: Site, spec: {port: string}}
#     ---
#     # after the change
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1alpha1, kind: Site, spec: {port: integer}}
package audit.rules.update.breaking_schema

object_findings contains {"at": changes[0].at, "message": message, "notes": array.slice(texts, 1, count(texts))} if {
	input._audit.type == "kro.run/ResourceGraphDefinition"
	not input.metadata.annotations["kro.run/allow-breaking-changes"] == "true"
	changes := update.breaking_changes(input._audit.id)
	texts := [$"{change.name} {_text(change)}" | some change in changes]
	message := $"kro will not update the CRD of {input._audit.label}: {texts[0]}"
}

_text(change) := _by_code[change.code] if {
	change.keyword == ""
} else := $"no longer allows {change.was}" if {
	change.keyword == "enum"
} else := $"gains the {change.keyword} {change.is}" if {
	change.was == ""
} else := $"changes its {change.keyword} from {change.was} to {change.is}"

_by_code := {
	"PROPERTY_ADDED": "is new and required, and has no default",
	"PROPERTY_REMOVED": "is removed",
	"REQUIRED_ADDED": "is now required",
	"REQUIRED_DEFAULT_REMOVED": "is required, and loses its default",
}
