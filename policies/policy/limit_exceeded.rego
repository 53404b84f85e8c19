# METADATA
# title: One of your rules ran out of time or memory
# description: >-
#   One evaluation of a rule loaded with --policy passed a limit. The rule is not run again, so the objects after this
#   one are unchecked. A comparison always counts this finding as new.
# custom:
#   level: error
#   help: Look values up by key instead of nesting loops, or raise --policy-timeout.
package audit.rules.policy.limit_exceeded
