# METADATA
# description: "For the target phase: the figures of all namespaces."
package audit.lib.target

# By name: {"complete", "total", "ceiling", "peak", "sidecars", "at"}, as data.audit.lib.namespace has them.
namespaces := input._audit.namespaces

# False when the figures of any namespace are only a lower bound.
default complete := false

complete if {
	every each in namespaces {
		each.complete
	}
}

# Each is that figure added up over the namespaces.
total := _sum("total")

ceiling := _sum("ceiling")

peak := _sum("peak")

sidecars := _sum("sidecars")

_sum(figure) := amounts.sum([each[figure] | some each in namespaces])
