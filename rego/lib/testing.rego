# METADATA
# description: For tests of rules. Each function runs the whole pipeline on YAML text, as one target.
package audit.lib.testing

# The JSON report.
report(text) := audit.check(text, "")

# The findings of one rule.
findings(rule, text) := [finding | some finding in report(text).findings; finding.rule == rule]

# The findings of one rule when the text `after` is audited with `before` as its base.
change(rule, before, after) := [finding |
	some finding in audit.check_change(before, after, "").findings
	finding.rule == rule
]

fires(rule, text) if findings(rule, text) != []

# The rule exists, the text could be read and evaluated, and the rule does not fire.
quiet(rule, text) if {
	some known in audit.rules()
	known.id == rule
	fired := {finding.rule | some finding in report(text).findings}
	not rule in fired
	fired & _unchecked == set()
}

_unchecked := {
	"engine/evaluation-failed", "input/parse-error",
	"policy/evaluation-error", "policy/evaluation-failed", "policy/limit-exceeded",
}

# The example in a rule's metadata.
example(rule) := known.example if {
	some known in audit.rules()
	known.id == rule
}
