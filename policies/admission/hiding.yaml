# What says that a merge may create objects which the target does not show. No name is then known to be missing.

# The reasons of an incomplete sum that may hide an object of any kind.
anything:
  - build-failed
  - evaluation-failed
  - failed-expansion
  - missing-definition
  - not-audited
  - not-fetched
  - not-followed
  - partial-selection
  - pending-value
  - unread-input
  - unrendered
  - unseen-values

# Those that may hide a ServiceAccount: a controller that makes pods often makes their account too.
accounts: [pod-making-kind, unmodelled-kind]

# What deploys objects of any kind, each with the field that names their namespace, if it has one. One that is not
# followed hides them, even if no sum is incomplete for it.
deployers:
  argoproj.io/Application: [spec, destination, namespace]
  argoproj.io/ApplicationSet: [spec, template, spec, destination, namespace]
  fluxcd.controlplane.io/ResourceSet: []
  helm.cattle.io/HelmChart: [spec, targetNamespace]
  kustomize.toolkit.fluxcd.io/Kustomization: [spec, targetNamespace]

# With one of these problems, a graph that mentions a class may not have created it.
graph_problems: [evaluation-failed, pending]
graphs: [experimental.kro.run/Graph, kro.run/Graph, kro.run/ResourceGraphDefinition]
