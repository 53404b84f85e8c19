# METADATA
# title: A document is not a Kubernetes object
# description: >-
#   A document has no apiVersion or no kind where an object is expected, so it was not audited. Objects are expected
#   in a named file, on standard input, in a list and beside other objects, and wherever a document has one of the two
#   keys, or slips for both, with metadata or spec. A list of objects that is no List is reported too. If a kind that
#   counts is in it, every sum is incomplete.
# custom:
#   level: warning
#   help: Give the document an apiVersion and a kind, or keep it apart from the manifests.
#   example: |
#     apiVersion: v1
#     Kind: ConfigMap
#     metadata: {name: settings}
package audit.rules.input.not_a_manifest
