# METADATA
# title: Waiver matches no finding
# description: A waiver that outlives its finding would hide the next one without anyone having decided so.
# custom:
#   level: warning
#   help: Remove the waiver, or correct its rule, resource, file or target.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Audit
#     spec:
#       waivers:
#         - {rule: quota/exceeded, resource: ResourceQuota/gone/compute, reason: Raised next week}
package audit.rules.config.unused_waiver
