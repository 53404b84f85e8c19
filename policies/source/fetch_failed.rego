# METADATA
# title: A remote base, chart or file could not be fetched
# description: >-
#   Only audit fetch reports this. The remote does not exist, has no version that matches, is too large, is on a host
#   that is not allowed, or is no longer what the lock pins. Everything else is still fetched and pinned.
# custom:
#   level: error
#   help: Correct the URL or the version, or name a copy with --source URL=PATH.
#   example: |
#     # kustomization.yaml
#     resources: [https://git.example.com/team/platform//base?ref=no-such-tag]
package audit.rules.source.fetch_failed
