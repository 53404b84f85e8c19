- name: defaults
  want: |
    a-collector x1, surge 25%, unavailable 25%
      otc-container -/- -/-
- name: empty fields, and the collector's own variables
  spec: {mode: "", resources: null, autoscaler: {}, targetAllocator: {enabled: false}, podAnnotations: null, config: {endpoint: "${POD_IP}:4317"}}
  same: defaults
- name: an autoscaler
  spec: {replicas: 1, autoscaler: {minReplicas: 2, maxReplicas: 8}, deploymentUpdateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
  want: |
    a-collector x2 up to 8, surge 1, unavailable 0
      otc-container -/- -/-
- name: the autoscaler of v1alpha1
  spec: {minReplicas: 2, maxReplicas: 8, config: "receivers: {}", deploymentUpdateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
  same: an autoscaler
- name: containers, metadata and scheduling
  metadata: {labels: {team: a}, annotations: {kept: instance, both: instance}}
  spec:
    replicas: 3
    autoscaler: {minReplicas: 2}
    deploymentUpdateStrategy: {type: Recreate}
    podAnnotations: {both: pod}
    resources: {requests: {cpu: 200m}}
    additionalContainers: [{image: proxy}]
    initContainers: [{name: wait}]
    nodeSelector: {pool: a}
    priorityClassName: high
    hostNetwork: true
    volumeClaimTemplates: &claims [{metadata: {name: queue}, spec: {resources: {requests: {storage: 3Gi}}}}]
    targetAllocator: {enabled: true, replicas: 2, resources: {requests: {cpu: 50m}}, nodeSelector: {pool: b}}
  want: |
    a-collector x3
      otc-container 200m/- -/-
      - -/- -/-
      init wait -/- -/-
      annotations {"both":"pod","kept":"instance"}
      labels {"team":"a"}
      hostNetwork true
      nodeSelector {"pool":"a"}
      priorityClassName "high"
    a-targetallocator x2, surge 25%, unavailable 25%
      ta-container 50m/- -/-
      annotations {"both":"instance","kept":"instance"}
      labels {"team":"a"}
      nodeSelector {"pool":"b"}
- name: a StatefulSet
  spec: {mode: statefulset, autoscaler: {maxReplicas: 4}, volumeClaimTemplates: *claims, targetAllocator: {enabled: true}}
  want: |
    a-collector x1 up to 4
      otc-container -/- -/-
      claim queue 3Gi
    a-targetallocator x1, surge 25%, unavailable 25%
      ta-container -/- -/-
- name: a DaemonSet
  spec: {mode: daemonset}
  want: |
    a-collector per node
      otc-container -/- -/-
- name: a DaemonSet that surges
  spec: {mode: daemonset, daemonSetUpdateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
  want: |
    a-collector per node, surge 1, unavailable 0
      otc-container -/- -/-
- name: the DaemonSet of v1alpha1
  spec: {mode: daemonset, updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
  same: a DaemonSet that surges
- name: a sidecar
  spec: {mode: sidecar}
  want: ""
- name: an unknown mode
  spec: {mode: Deployment}
  want: |
    incomplete: its mode is none of deployment, statefulset, daemonset and sidecar
