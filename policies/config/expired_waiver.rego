# METADATA
# title: Waiver has expired
# description: The waiver's last day has passed, so the findings that it covered are reported again.
# custom:
#   level: warning
#   help: Fix the findings and remove the waiver, or give it a later date.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Audit
#     spec:
#       waivers:
#         - {rule: quota/exceeded, reason: Raised next week, expires: 2020-01-31}
package audit.rules.config.expired_waiver
