# METADATA
# description: Whether a definition that seems absent may be waiting for a fetch. Not for the object phase.
package audit.core.unfetched

# A missing snapshot, or a missing remote that is tied to no namespace, could hold any definition.
may_hold_definitions if {
	some gap in input._audit.gaps
	gap.reason == "not-fetched"
	gap.namespace == ""
}
