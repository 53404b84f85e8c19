# METADATA
# title: A namespace's sums hold containers of an assumed size
# description: >-
#   An injector or an operator adds containers, and the configuration that sizes them is not among the inputs. They are
#   counted at their project's default size, and never cause an error.
# custom:
#   level: note
#   help: Add the configuration to the inputs, or pass it with --snapshot.
#   needs: [guessing]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata:
#           labels: {sidecar.istio.io/inject: "true"}
#         spec:
#           containers: [{name: app, image: web, resources: {limits: {cpu: 500m}}}]
package audit.rules.quota.assumed_size

namespace_findings contains {
	"at": guess.at,
	"always": true,
	"subject": $"{input.name} {what}",
	"message": $`in namespace "{input.name}", the size of {what} is assumed: {guess.why}`,
	"help": guess.cure,
} if {
	some what, alike in pairs.group([[each.what, each] | some fact in input.facts.guesses; some each in fact])
	guess := alike[0]
}
