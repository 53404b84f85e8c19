# The signs that more nodes can appear. `types` are as in a module's needs, and `nodes` are for kube.node_with.

# A provisioner makes nodes of any shape, so no declared pool bounds it.
provisioner:
  types: [karpenter.sh/NodePool, karpenter.sh/NodeClaim, cloud.google.com/ComputeClass, auto.gke.io/*]
  nodes:
    - name: gk3-* # GKE Autopilot
    - label: karpenter.sh/nodepool
    - {label: eks.amazonaws.com/compute-type, value: auto}
    - {label: eks.amazonaws.com/compute-type, value: fargate}
    - {label: type, value: virtual-kubelet}

# A group autoscaler only grows pools.
group:
  types: [autoscaling.openshift.io/ClusterAutoscaler]
  objects: [{type: ConfigMap, namespace: kube-system, name: cluster-autoscaler-status}]
  images: [cluster-autoscaler]
  nodes:
    - annotation: cluster-autoscaler.kubernetes.io/*
    - taint: "*ClusterAutoscaler"
