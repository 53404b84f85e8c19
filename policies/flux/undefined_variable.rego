# METADATA
# title: A variable has no definition and no default
# description: >-
#   Flux 2.9 refuses the build, and earlier versions deploy an empty text in its place. The audit goes on with the
#   empty text.
# custom:
#   level: warning
#   help: Define the variable under postBuild, give it a default, or write $${NAME} if it is meant for a script.
#   example: |
#     kind: Deployment
#     spec:
#       replicas: ${REPLICAS}
package audit.rules.flux.undefined_variable
