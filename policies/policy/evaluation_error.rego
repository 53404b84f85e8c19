# METADATA
# title: A builtin failed in a conftest rule
# description: >-
#   A builtin that fails makes its expression undefined, so the rule passes. conftest says nothing of it, unless it is
#   run with --show-builtin-errors.
# custom:
#   level: warning
#   help: Fix the value that the builtin refused, or make the rule test the value before the call.
package audit.rules.policy.evaluation_error
