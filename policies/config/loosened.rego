# METADATA
# title: The change loosens the audit
# description: >-
#   Compared with --base, the configuration lowers a level or failOn, adds or widens a waiver, adds a stand-in for a
#   remote, or no longer audits something that still exists. The level of this rule comes from the base's configuration,
#   and no waiver matches it. Set it to error to make such a change fail, whatever failOn says.
# custom:
#   level: warning
#   help: Make sure that whoever owns the check has agreed to this.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Audit
#     spec:
#       rules: {quota/exceeded: "off"} # The base does not have this line.
package audit.rules.config.loosened
