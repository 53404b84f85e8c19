# What scales pods, what a quota counts besides them, and the limits themselves.
quota:
  autoscaling/HorizontalPodAutoscaler:
    spec+: {scaleTargetRef+: *target, minReplicas: count, maxReplicas+: count, metrics: [{type: any}]}
  keda.sh/ScaledObject:
    metadata: {annotations: {autoscaling.keda.sh/paused-replicas: word, autoscaling.keda.sh/paused: word}}
    spec+:
      scaleTargetRef+: *target
      minReplicaCount: count
      maxReplicaCount: count
      advanced: {horizontalPodAutoscalerConfig: {name: text}}
  autoscaling.k8s.io/VerticalPodAutoscaler: {spec: {targetRef: any, updatePolicy: {updateMode: any}}}

  Service:
    spec!: {type: word, selector: *labels, allocateLoadBalancerNodePorts: bool, ports: [{nodePort: any}]}
  PersistentVolumeClaim: {<<: *claim, status: {allocatedResources: {storage: quantity}}}
  resource.k8s.io/ResourceClaim:
    metadata: {annotations: {resource.kubernetes.io/extended-resource-claim: any}}
    spec!: {devices!: *devices}
  resource.k8s.io/ResourceClaimTemplate: {spec!: {spec!: {devices!: *devices}}}

  ResourceQuota:
    metadata: {namespace: any}
    spec!: &quota-spec
      hard!: *amounts
      scopes: [word]
      scopeSelector: {matchExpressions: [{scopeName!: word, operator!: word, values!: [word]}]}
    status: {used: any}
  quota.openshift.io/ClusterResourceQuota:
    spec!:
      selector+:
        labels: {matchLabels!: {"*": word}, matchExpressions!: [{key!: word, operator!: word, values: [word]}]}
        annotations!: {"*": word}
      quota!: *quota-spec
  LimitRange:
    spec!:
      limits:
        - type+: word
          min!: *amounts
          max!: *amounts
          default!: *amounts
          defaultRequest!: *amounts
          maxLimitRequestRatio!: {"*": ratio}
