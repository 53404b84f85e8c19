# The files of this folder list the fields that the policies read, by type. shape.read checks those and returns no others,
# so a field that a policy needs must be listed; a test looks for those that are not. Package internal/manifest/shape
# describes the notation. This file has the parts that the others share.
parts:
  labels: &labels {"*": label}
  annotations: &annotations {"*": any}
  amounts: &amounts {"*": quantity}
  resources: &resources {requests!: *amounts, limits!: *amounts, claims: present, "?": unknown}
  container: &container {name!: text, image: any, restartPolicy: word, env: injected, resources!: *resources}
  claim: &claim
    metadata!:
      name: text
      annotations: {volume.beta.kubernetes.io/storage-class: name}
    spec+:
      accessModes: any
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
      annotations: *annotations
    spec+: &pod-spec
      containers+: [*container]
      initContainers!: [*container]
      resources: *resources
      overhead: *amounts
      runtimeClassName: name
      priorityClassName: name
      activeDeadlineSeconds: present
      restartPolicy: present
      hostNetwork: any
      affinity: {podAffinity: *affinity, podAntiAffinity: *affinity}
      volumes: [&volume {name!: text, ephemeral: {volumeClaimTemplate+: *claim}}]
      resourceClaims: [{name!: text, resourceClaimTemplateName: text}]
  rolling: &rolling {maxSurge: count-or-percent, maxUnavailable: count-or-percent}
  strategy: &strategy {type: word, rollingUpdate: *rolling}
  replicated: &replicated {replicas: count, selector: present, template+: *pod}
  job: &job {parallelism: count, completions: count, suspend: bool, ttlSecondsAfterFinished: any, template+: *pod}
  statuses: &statuses [{name!: text, allocatedResources: *amounts, resources: {requests: *amounts, limits: *amounts}}]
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
    volumeDevices: [{name!: text}]
    resourcePolicy: present
    resourcesPolicy:
      targetContainersMode: word
      targetContainersNameRegex: word
      resourcesExpr: {limits: *expressions, requests: *expressions, "?": unknown}
      "?": unknown
