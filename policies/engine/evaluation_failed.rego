# METADATA
# title: A built-in policy could not be evaluated
# description: >-
#   Evaluation stopped with an error, so the checks that it stands for were not made and the sums that it touches are
#   incomplete. The cause is a field of a shape that the policy does not expect, or a fault in audit.
# custom:
#   level: error
#   hides: object
#   help: Check the object against its schema. If it is valid, report the message to audit's maintainers.
package audit.rules.engine.evaluation_failed
