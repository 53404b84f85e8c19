# What belongs to the whole cluster.
cluster:
  Namespace: {metadata!: {labels!: *labels, annotations: *annotations}}
  Node:
    metadata: {name: text, labels: *labels}
    spec: {unschedulable: bool, taints: [{key: text, value: text, effect: text}]}
    status: {allocatable: *amounts, nodeInfo: any}
  node.k8s.io/RuntimeClass: {overhead!: {podFixed!: *amounts}, scheduling: any}
  resource.k8s.io/DeviceClass: {spec: {extendedResourceName: text}}
  scheduling.k8s.io/PriorityClass: {globalDefault: bool, value: any, preemptionPolicy: any}
  storage.k8s.io/StorageClass: {metadata: {annotations: any, creationTimestamp: any}}
