# METADATA
# description: For the namespace and target phases, whether a definition that seems absent may only be waiting for a fetch.
package audit.core.unfetched

# A missing snapshot, or a missing remote that is tied to no namespace, could hold any definition.
may_hold_definitions if {
	some gap in input._audit.gaps
	gap.reason == "not-fetched"
	gap.namespace == ""
}
