# METADATA
# title: A remote base, chart or file is not at hand
# description: >-
#   An audit opens no connection. It reads a remote from a stand-in, or from the cache at the version that the lock
#   pins. This one is in neither, so what it deploys was not audited and the sums that it adds to are incomplete. In CI,
#   run audit fetch first and raise this rule to an error.
# custom:
#   level: warning
#   help: Run audit fetch, or name a copy with --source URL=PATH.
#   example: |
#     # kustomization.yaml
#     resources: [https://git.example.com/team/platform//base?ref=v1]
package audit.rules.source.not_fetched
