# The fields that the sidecar and quota policies read, by type. shape.read checks them and returns nothing else, so a
# field that a policy needs must be listed here. Package internal/manifest/shape describes the notation.

parts:
  labels: &labels {"*": label}
  amounts: &amounts {"*": quantity}
  resources: &resources {requests!: *amounts, limits!: *amounts, claims: present, "?": unknown}
  container: &container {name!: text, restartPolicy: word, env: injected, resources!: *resources}
  claim: &claim
    metadata!:
      name: text
      annotations: {volume.beta.kubernetes.io/storage-class: name}
    spec+:
      storageClassName: name
      volumeAttributesClassName: name
      resources+: {requests+: {storage+: bytes}}
  devices: &devices
    requests:
      - exactly: &device {deviceClassName+: word, allocationMode: word, count: count}
        firstAvailable: [*device]
        # Where resource.k8s.io/v1beta1 has them.
        deviceClassName: word
        allocationMode: word
        count: count
  term: &term {namespaces: [text], namespaceSelector: present}
  affinity: &affinity
    requiredDuringSchedulingIgnoredDuringExecution: [*term]
    preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: *term}]
  pod: &pod
    metadata!:
      labels!: *labels
      annotations: {linkerd.io/inject: text, kruise.io/sidecarset-injected-list: present}
    spec+: &pod-spec
      containers+: [*container]
      initContainers!: [*container]
      resources: *resources
      overhead: *amounts
      runtimeClassName: name
      priorityClassName: name
      activeDeadlineSeconds: present
      affinity: {podAffinity: *affinity, podAntiAffinity: *affinity}
      volumes: [{name!: text, ephemeral: {volumeClaimTemplate+: *claim}}]
      resourceClaims: [{name!: text, resourceClaimTemplateName: text}]
  rolling: &rolling {maxSurge: count-or-percent, maxUnavailable: count-or-percent}
  strategy: &strategy {type: word, rollingUpdate: *rolling}
  replicated: &replicated {replicas: count, template+: *pod}
  job: &job {parallelism: count, completions: count, suspend: bool, template+: *pod}
  embedded: &embedded {spec+: {template+: *pod}}
  target: &target {apiVersion: word, kind: word, name+: word}
  selector: &selector
    matchLabels: {"*": word}
    matchExpressions: [{key!: word, operator!: word, values: [word]}]
  expressions: &expressions {cpu: word, memory: word, "?": unknown}
  sidecar: &sidecar
    name+: text
    image+: text
    restartPolicy: word
    resources!: *resources
    podInjectPolicy: word
    shareVolumePolicy: {type: word}
    upgradeStrategy: {upgradeType: word}
    volumeMounts: [{name!: text}]
    resourcePolicy: present
    resourcesPolicy:
      targetContainersMode: word
      targetContainersNameRegex: word
      resourcesExpr: {limits: *expressions, requests: *expressions, "?": unknown}
      "?": unknown

# Any type that is not listed below.
other: {}

types:
  Pod: {<<: *pod, status: {phase: text}}
  ReplicationController: {spec+: *replicated}
  apps/ReplicaSet: {spec+: *replicated}
  apps/Deployment: {spec+: {<<: *replicated, strategy: *strategy}}
  apps/StatefulSet: {spec+: &stateful {<<: *replicated, ordinals: {start: count}, volumeClaimTemplates: [*claim]}}
  apps/DaemonSet: &daemon
    spec+: {template+: {<<: *pod, spec+: {<<: *pod-spec, hostNetwork: bool}}, updateStrategy: *strategy}
  batch/Job: {spec+: *job, status: {succeeded: count, conditions: [{type: text, status: any}]}}
  batch/CronJob: {spec+: {suspend: bool, concurrencyPolicy: text, jobTemplate+: {spec+: *job}}}
  argoproj.io/Rollout:
    spec+:
      replicas: count
      template: {<<: *pod}
      workloadRef: {<<: *target, scaleDown: word}
      strategy:
        blueGreen: present
        canary: {<<: *rolling, trafficRouting: present, dynamicStableScale: bool}
  apps.kruise.io/CloneSet:
    spec+: {<<: *replicated, volumeClaimTemplates: [*claim], updateStrategy: {<<: [*strategy, *rolling]}}
  apps.kruise.io/StatefulSet: {spec+: {<<: *stateful, reserveOrdinals: [any]}}
  apps.kruise.io/DaemonSet: *daemon
  apps.kruise.io/BroadcastJob: *embedded
  apps.kruise.io/AdvancedCronJob: {spec+: {template+: {jobTemplate: *embedded, broadcastJobTemplate: *embedded}}}
  apps.kruise.io/UnitedDeployment:
    spec+:
      template+:
        deploymentTemplate: *embedded
        statefulSetTemplate: *embedded
        advancedStatefulSetTemplate: *embedded
        cloneSetTemplate: *embedded
  keda.sh/ScaledJob: {spec+: {minReplicaCount: count, maxReplicaCount: count, jobTargetRef+: *job}}

  autoscaling/HorizontalPodAutoscaler:
    spec+: {scaleTargetRef+: *target, minReplicas: count, maxReplicas+: count, metrics: [{type: any}]}
  keda.sh/ScaledObject:
    metadata: {annotations: {autoscaling.keda.sh/paused-replicas: word}}
    spec+: {scaleTargetRef+: *target, minReplicaCount: count, maxReplicaCount: count}
  autoscaling.k8s.io/VerticalPodAutoscaler: {spec: {updatePolicy: {updateMode: any}}}

  Service:
    spec!: {type: word, selector: *labels, allocateLoadBalancerNodePorts: bool, ports: [{nodePort: any}]}
  PersistentVolumeClaim: *claim
  resource.k8s.io/ResourceClaim: {spec!: {devices!: *devices}}
  resource.k8s.io/ResourceClaimTemplate: {spec!: {spec!: {devices!: *devices}}}

  ResourceQuota:
    metadata: {namespace: any}
    spec!:
      hard!: *amounts
      scopes: [word]
      scopeSelector: {matchExpressions: [{scopeName!: word, operator!: word, values!: [word]}]}
    status: {used: any}
  LimitRange:
    spec!:
      limits:
        - type+: word
          min!: *amounts
          max!: *amounts
          default!: *amounts
          defaultRequest!: *amounts
          maxLimitRequestRatio!: {"*": ratio}

  Namespace: {metadata!: {labels!: *labels, annotations: {linkerd.io/inject: any}}}
  Node:
    metadata: {name: text, labels: *labels}
    spec: {taints: [{key: text, value: text, effect: text}]}
    status: {allocatable: *amounts}
  node.k8s.io/RuntimeClass: {overhead!: {podFixed!: *amounts}, scheduling: any}
  scheduling.k8s.io/PriorityClass: {globalDefault: bool, value: any}
  storage.k8s.io/StorageClass: {metadata: {annotations: any, creationTimestamp: any}}

  helm.toolkit.fluxcd.io/HelmRelease: {metadata: {labels: any}, spec: {targetNamespace: any}}
  argoproj.io/Application:
    spec: {destination: {namespace: any}, source: {chart: present}, sources: [{chart: present}]}
  kro.run/ResourceGraphDefinition: {spec: {schema: {group: any, kind: any}}}

  apps.kruise.io/SidecarSet:
    apiVersion: text
    metadata: {annotations: {apps.kruise.io/sidecarset-canary: text, apps.kruise.io/sidecarset-base: text}}
    spec+:
      selector: *selector
      namespaceSelector: *selector
      namespace: word
      containers!: [*sidecar]
      initContainers!: [*sidecar]
      volumes: [{name!: text}]
      updateStrategy: {type: word}
      injectionStrategy: {paused: bool, revision: present}
