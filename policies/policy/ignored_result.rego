# METADATA
# title: A conftest rule yields something that is ignored
# description: >-
#   Only the strings, and the objects with a msg, in a set or an array are findings. A rule that is true, a string or an
#   object passes whatever it finds, and so does an empty message. An exception must be a set of lists of names.
# custom:
#   level: warning
#   help: Write `deny contains msg if { ... }` with a message in msg, and `exception contains ["name"] if { ... }`.
package audit.rules.policy.ignored_result
