# METADATA
# description: The codes of the graph compiler's problems.
package audit.core.graph.codes

# Each has the rule graph/<code>. Any other is reported as graph/evaluation-failed.
claimed := {
	"cycle",
	"duplicate-kind",
	"duplicate-object",
	"dynamic-kind",
	"evaluation-failed",
	"feature-gate",
	"ignored-key",
	"invalid-expression",
	"invalid-id",
	"invalid-instance",
	"invalid-schema",
	"invalid-structure",
	"iterator-not-in-name",
	"missing-value",
	"no-such-kind",
	"pending",
	"time-gate",
	"type-mismatch",
	"undeclared-reference",
	"unknown-field",
	"unknown-kind",
	"unsolvable-time",
	"unterminated-expression",
	"version-dependent",
	"weak-random",
}
