# METADATA
# title: One of your rules could not be evaluated
# description: >-
#   A rule loaded with --policy stopped with an error or gave a malformed finding, so its check was not made on this
#   input. In a native rule, the error of any builtin counts. The sums and the other rules are not affected.
# custom:
#   level: error
#   help: Fix the rule at the line that the message names. quantity.parse reads a quantity that may be malformed.
package audit.rules.policy.evaluation_failed
