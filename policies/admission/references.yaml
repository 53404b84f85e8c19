# The kinds that a pod names, and that must exist for it to be admitted.
#
#   built_in         the names that every cluster has
#   reserved_prefix  no other object's name can start so
#   created_by       kinds whose controller creates such objects: for a namespaced kind, in its own namespace
ServiceAccount:
  type: ServiceAccount
  namespaced: true
  built_in: [default]
  created_by: [operators.coreos.com/Subscription]
PriorityClass:
  type: scheduling.k8s.io/PriorityClass
  built_in: [system-cluster-critical, system-node-critical]
  reserved_prefix: system-
  created_by: []
RuntimeClass:
  type: node.k8s.io/RuntimeClass
  built_in: []
  created_by: [nvidia.com/ClusterPolicy]
