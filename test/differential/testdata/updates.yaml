# The edits that TestUpdatesAgainstControlPlane draws from.
#
# A subject is an object, and the values that its fields may take, by path. null leaves the field out. The choices hold
# what may change, what may not, and other ways to write the same thing. $NAME, $IP1 and $IP2 are unique to a trial.

context:
  - {apiVersion: v1, kind: Namespace, metadata: {name: edits}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: quotas}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: edits}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: b, namespace: edits}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fixed}, provisioner: example.com/disk}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: elastic}, provisioner: example.com/disk, allowVolumeExpansion: true}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: databases.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Database, plural: databases}
      versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              type: object
              x-kubernetes-validations:
                - {rule: "!has(oldSelf.spec.zone) || has(self.spec.zone)", message: the zone must stay, fieldPath: .spec.zone}
              properties:
                status: {type: object, properties: {phase: {type: string}}}
                spec:
                  type: object
                  x-kubernetes-validations:
                    - {rule: "!has(self.replicas) || self.replicas < 5"}
                    - {rule: "!has(oldSelf.locked) || !oldSelf.locked || self.tier == oldSelf.tier", messageExpression: "'locked at ' + oldSelf.tier", reason: FieldValueForbidden}
                  properties:
                    engine: {type: string, default: postgres, x-kubernetes-validations: [{rule: self == oldSelf}]}
                    tier: {type: string, default: small}
                    locked: {type: boolean}
                    zone: {type: string}
                    replicas: {type: integer}
                    ratio: {type: number, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                    size:
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations: [{rule: "quantity(string(self)).compareTo(quantity(string(oldSelf))) >= 0"}]
                    owner:
                      type: string
                      x-kubernetes-validations: [{rule: "oldSelf.hasValue() || self == 'nobody'", optionalOldSelf: true}]
                    backup:
                      type: object
                      x-kubernetes-validations: [{rule: self == oldSelf}]
                      properties: {bucket: {type: string}, days: {type: integer, default: 7}}
                    flags:
                      type: array
                      maxItems: 8
                      x-kubernetes-list-type: set
                      items: {type: string, maxLength: 8}
                      x-kubernetes-validations: [{rule: self == oldSelf}]
                    settings:
                      type: object
                      maxProperties: 8
                      additionalProperties: {type: string, maxLength: 8, x-kubernetes-validations: [{rule: self == oldSelf}]}
                    disks:
                      type: array
                      maxItems: 8
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: {type: string}
                          gigabytes: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}

subjects:
  - weight: 5
    object: {apiVersion: example.com/v1, kind: Database, metadata: {name: $NAME, namespace: edits}, spec: {replicas: 1}}
    choices:
      spec/engine: [null, postgres, mysql]
      spec/tier: [null, small, large]
      spec/locked: [null, true, false]
      spec/zone: [null, a, b]
      spec/replicas: [1, 3, 4]
      spec/ratio: [null, 1, 1.5, 2]
      spec/size: [null, 1Gi, 1024Mi, 2Gi, 1000]
      spec/owner: [null, nobody, team]
      spec/backup: [null, {}, {days: 7}, {bucket: a}, {bucket: a, days: 7}, {bucket: b}]
      spec/flags: [null, [a, b], [b, a], [a]]
      spec/settings: [null, {a.b/c: one}, {a.b/c: two}, {a.b/c: one, d: two}]
      spec/disks:
        - null
        - [{name: a, gigabytes: 1}, {name: b, gigabytes: 5}]
        - [{name: b, gigabytes: 5}, {name: a, gigabytes: 2}]
        - [{name: b, gigabytes: 4}]
      metadata/labels: [null, {team: a}]

  - object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: &metadata {name: $NAME, namespace: edits}
      spec: &workload
        selector: {matchLabels: {app: $NAME}}
        template:
          metadata: {labels: {app: $NAME, tier: web}}
          spec: {containers: [{name: app, image: "app:1"}]}
    choices: &selectors
      spec/selector/matchLabels: [null, {}, {app: $NAME}, {app: $NAME, tier: web}]
      spec/selector/matchExpressions: [null, [], [{key: app, operator: In, values: [$NAME]}]]
      spec/template/spec/containers/0/image: ["app:1", "app:2"]
      spec/template/metadata/labels/extra: [null, a]
      spec/minReadySeconds: [null, 5]
  - {object: {apiVersion: apps/v1, kind: DaemonSet, metadata: *metadata, spec: *workload}, choices: *selectors}
  - {object: {apiVersion: apps/v1, kind: ReplicaSet, metadata: *metadata, spec: {<<: *workload, replicas: 0}}, choices: *selectors}

  - weight: 3
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: *metadata
      spec:
        <<: *workload
        replicas: 0
        volumeClaimTemplates:
          - metadata: {name: data}
            spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    choices:
      <<: *selectors
      spec/serviceName: [null, "", a, b]
      spec/podManagementPolicy: [null, OrderedReady, Parallel]
      spec/revisionHistoryLimit: [null, 10, 3]
      spec/ordinals: [null, {start: 1}]
      spec/updateStrategy: [null, {type: RollingUpdate}, {rollingUpdate: {partition: 1}}]
      spec/persistentVolumeClaimRetentionPolicy: [null, {whenDeleted: Delete}]
      spec/volumeClaimTemplates/0/apiVersion: [null, v1]
      spec/volumeClaimTemplates/0/kind: [null, PersistentVolumeClaim]
      spec/volumeClaimTemplates/0/status: [null, {}, {phase: Pending}]
      spec/volumeClaimTemplates/0/metadata/labels: [null, {}, {chart: a}, {chart: b}]
      spec/volumeClaimTemplates/0/spec/volumeMode: [null, Filesystem, Block]
      spec/volumeClaimTemplates/0/spec/storageClassName: [null, "", fixed]
      spec/volumeClaimTemplates/0/spec/resources/requests/storage: [1Gi, 1024Mi, 1073741824, 2Gi]

  - weight: 6
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: *metadata
      spec: &job
        template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}
    choices: &jobs
      spec/completions: [null, 1, 2]
      spec/parallelism: [null, 1, 2]
      spec/completionMode: [null, NonIndexed, Indexed]
      spec/backoffLimit: [null, 2]
      spec/activeDeadlineSeconds: [null, 600]
      spec/managedBy: [null, example.com/queue]
      spec/podFailurePolicy:
        - null
        - {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
        - {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}
      spec/template/metadata: [null, {labels: {a: b}}, {annotations: {a: b}}]
      spec/template/spec/nodeSelector: &node-selectors [null, {}, {pool: a}, {pool: b}, {pool: a, zone: a}]
      spec/template/spec/tolerations: &tolerations
        - null
        - []
        - [{key: a, operator: Exists}]
        - [{key: a, operator: Exists}, {key: b, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]
        - [{key: b, operator: Exists, effect: NoExecute, tolerationSeconds: 9}, {key: a, operator: Exists}]
        - [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]
      spec/template/spec/affinity: &affinities
        - null
        - {}
        - nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}
        - nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}, {key: b, operator: Exists}]}]
        - nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: Exists}]}}]}
        - podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {a: b}}}]}
      spec/template/spec/schedulingGates: &gates [null, [{name: a}], [{name: a}, {name: b}]]
      spec/template/spec/serviceAccountName: &accounts [null, default, a, b]
      spec/template/spec/serviceAccount: *accounts
      spec/template/spec/dnsPolicy: [null, ClusterFirst, Default]
      spec/template/spec/hostNetwork: [null, false, true]
      spec/template/spec/enableServiceLinks: [null, true, false]
      spec/template/spec/schedulerName: [null, default-scheduler, other]
      spec/template/spec/terminationGracePeriodSeconds: [null, 30, 0]
      spec/template/spec/securityContext: &contexts [null, {}, {runAsUser: 1}]
      spec/template/spec/volumes: &volumes
        - null
        - [{name: v}]
        - [{name: v, emptyDir: {}}]
        - [{name: v, configMap: {name: c}}]
        - [{name: v, configMap: {name: c, defaultMode: 420}}]
        - [{name: v, secret: {secretName: c, defaultMode: 420}}]
        - [{name: v, secret: {secretName: c}}]
        - [{name: v, hostPath: {path: /a}}]
        - [{name: v, hostPath: {path: /a, type: ""}}]
        - [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}]}}]
        - [{name: v, projected: {defaultMode: 420, sources: [{serviceAccountToken: {path: t, expirationSeconds: 3600}}]}}]
      spec/template/spec/containers/0/image: &images ["app:1", "app:2", app, "app:latest", "example.com:5000/app"]
      spec/template/spec/containers/0/imagePullPolicy: &pull-policies [null, Always, IfNotPresent]
      spec/template/spec/containers/0/securityContext: *contexts
      spec/template/spec/containers/0/terminationMessagePolicy: [null, File, FallbackToLogsOnError]
      spec/template/spec/containers/0/args: [null, [], [a], [a, b]]
      spec/template/spec/containers/0/env: &environments
        - null
        - [{name: A, value: ""}]
        - [{name: A}]
        - [{name: A, value: a}, {name: B, value: b}]
        - [{name: B, value: b}, {name: A, value: a}]
        - [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
        - [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name, apiVersion: v1}}}]
      spec/template/spec/containers/0/ports: &ports
        [null, [{containerPort: 80}], [{containerPort: 80, protocol: TCP}], [{containerPort: 80, hostPort: 80}]]
      spec/template/spec/containers/0/livenessProbe: &probes
        - null
        - {httpGet: {port: 80}}
        - {httpGet: {port: 80, path: /, scheme: HTTP}, periodSeconds: 10, timeoutSeconds: 1, successThreshold: 1, failureThreshold: 3}
        - {httpGet: {port: 80}, periodSeconds: 5}
        - {grpc: {port: 80}}
        - {grpc: {port: 80, service: ""}}
      spec/template/spec/containers/0/resources: &resources
        - null
        - {}
        - {limits: {cpu: 1}}
        - {limits: {cpu: 1000m}}
        - {limits: {cpu: 1}, requests: {cpu: "1"}}
        - {limits: {cpu: 1}, requests: {cpu: 0.5}}
  - {weight: 4, object: {apiVersion: batch/v1, kind: Job, metadata: *metadata, spec: {<<: *job, suspend: true}}, choices: *jobs}
  - object: {apiVersion: batch/v1, kind: Job, metadata: *metadata, spec: {<<: *job, completionMode: Indexed, completions: 2, parallelism: 2}}
    choices:
      spec/completions: [1, 2, 3]
      spec/parallelism: [null, 1, 2, 3]
      spec/suspend: [null, true, false]
      spec/backoffLimitPerIndex: [null, 0, 1]
      spec/successPolicy: [null, {rules: [{succeededCount: 1}]}]

  - weight: 5
    object: {apiVersion: v1, kind: Pod, metadata: *metadata, spec: &pod {containers: [{name: app, image: "app:1"}]}}
    choices:
      metadata/labels: [null, {a: b}]
      spec/activeDeadlineSeconds: [null, 100, 200]
      spec/restartPolicy: [null, Always, Never]
      spec/enableServiceLinks: [null, true, false]
      spec/hostNetwork: [null, false, true]
      spec/priority: [null, 0]
      spec/preemptionPolicy: [null, PreemptLowerPriority]
      spec/serviceAccountName: *accounts
      spec/serviceAccount: *accounts
      spec/nodeSelector: *node-selectors
      spec/tolerations: *tolerations
      spec/affinity: *affinities
      spec/schedulingGates: *gates
      spec/securityContext: *contexts
      spec/volumes: *volumes
      spec/initContainers: [null, [{name: init, image: "init:1"}], [{name: init, image: "init:2"}]]
      spec/containers/0/image: *images
      spec/containers/0/imagePullPolicy: *pull-policies
      spec/containers/0/env: *environments
      spec/containers/0/ports: *ports
      spec/containers/0/livenessProbe: *probes
      spec/containers/0/resources: *resources
  - weight: 2
    object: {apiVersion: v1, kind: Pod, metadata: *metadata, spec: {<<: *pod, schedulingGates: [{name: a}]}}
    choices: {spec/nodeSelector: *node-selectors, spec/affinity: *affinities, spec/schedulingGates: *gates}

  - weight: 4
    object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *metadata, spec: {<<: *claim, storageClassName: elastic}}
    choices:
      spec/accessModes: [[ReadWriteOnce], [ReadWriteOnce, ReadOnlyMany], [ReadOnlyMany, ReadWriteOnce]]
      spec/storageClassName: [null, "", fixed, elastic]
      spec/volumeMode: [null, Filesystem, Block]
      spec/volumeName: [null, a, b]
      spec/volumeAttributesClassName: [null, gold]
      spec/selector: [null, {matchLabels: {a: b}}]
      spec/resources/requests/storage: [1Gi, 1024Mi, 1G, 2Gi]
      spec/resources/limits: [null, {storage: 5Gi}]
      spec/dataSource: &sources [null, {kind: PersistentVolumeClaim, name: a}, {kind: PersistentVolumeClaim, name: b}]
      spec/dataSourceRef: *sources
      metadata/labels: [null, {a: b}]

  - weight: 2
    object:
      apiVersion: v1
      kind: PersistentVolume
      metadata: &cluster-scoped {name: $NAME}
      spec: &volume {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: example.com, volumeHandle: a}}
    choices:
      spec/capacity/storage: [1Gi, 2Gi]
      spec/accessModes: [[ReadWriteOnce], [ReadWriteMany]]
      spec/persistentVolumeReclaimPolicy: [null, Delete]
      spec/storageClassName: [null, fixed]
      spec/mountOptions: [null, [ro]]
      spec/volumeMode: [null, Filesystem, Block]
      spec/csi/volumeHandle: [a, b]
      spec/csi/readOnly: [null, false, true]
      spec/csi/volumeAttributes: [null, {}, {a: b}]
      spec/csi/controllerExpandSecretRef: [null, {name: a, namespace: a}, {name: b, namespace: a}]
      spec/nodeAffinity:
        - null
        - required: {nodeSelectorTerms: [{matchExpressions: [{key: failure-domain.beta.kubernetes.io/zone, operator: In, values: [a]}]}]}
        - required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}]}
        - required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}]}
  - object: {apiVersion: v1, kind: PersistentVolume, metadata: *cluster-scoped, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}}
    choices: {spec/hostPath/path: [/a, /b], spec/hostPath/type: [null, "", Directory], spec/capacity/storage: [1Gi, 2Gi]}

  - weight: 4
    object: {apiVersion: v1, kind: Service, metadata: *metadata, spec: {ports: [{port: 80}]}}
    choices:
      spec/clusterIP: [null, "", None, $IP1, $IP2]
      spec/type: [null, ClusterIP, NodePort, LoadBalancer]
      spec/ports/0/port: [80, 81]
      spec/sessionAffinity: [null, ClientIP]
  - object: {apiVersion: v1, kind: Service, metadata: *metadata, spec: {type: LoadBalancer, ports: [{port: 80}]}}
    choices: {spec/loadBalancerClass: [null, a, b], spec/type: [LoadBalancer, ClusterIP], spec/ports/0/port: [80, 81]}
  - object: {apiVersion: v1, kind: Service, metadata: *metadata, spec: {ports: [{port: 80}]}}
    choices:
      spec: [{type: ExternalName, externalName: example.com}, {clusterIP: None}, {clusterIP: $IP1, ports: [{port: 80}]}, {type: NodePort, ports: [{port: 80}]}]

  - object: {apiVersion: v1, kind: ConfigMap, metadata: *metadata, immutable: true}
    choices:
      immutable: [null, true, false]
      data: [null, {}, {a: one}, {a: two}, {a: one, b: ""}]
      binaryData: [null, {c: YQ==}, {c: Yg==}]
      metadata/labels: [null, {a: b}]
  - weight: 2
    object: {apiVersion: v1, kind: Secret, metadata: *metadata, immutable: true}
    choices:
      immutable: [null, true, false]
      type: [null, Opaque, example.com/other]
      data: [null, {}, {a: YQ==}, {a: Yg==}, {b: YQ==}]
      stringData: [null, {a: a}, {a: b}, {a: a, c: c}]

  - object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: *metadata, roleRef: &role {kind: ClusterRole, name: view}}
    choices: &bindings
      roleRef/apiGroup: [null, "", rbac.authorization.k8s.io]
      roleRef/kind: [ClusterRole, Role]
      roleRef/name: [view, edit]
      subjects: [null, [{kind: Group, name: a}]]
  - {object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: *cluster-scoped, roleRef: *role}, choices: *bindings}

  - object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: *cluster-scoped, provisioner: example.com/a}
    choices:
      provisioner: [example.com/a, example.com/b]
      parameters: [null, {}, {a: b}, {a: c}]
      reclaimPolicy: [null, Delete, Retain]
      volumeBindingMode: [null, Immediate, WaitForFirstConsumer]
      allowVolumeExpansion: [null, true]
      mountOptions: [null, [ro]]
  - object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: *cluster-scoped, driverName: a.example.com, parameters: {a: b}}
    choices: {driverName: [a.example.com, b.example.com], parameters/c: [null, d], metadata/labels: [null, {a: b}]}
  - object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: *cluster-scoped, spec: {}}
    choices:
      spec/attachRequired: [null, true, false]
      spec/volumeLifecycleModes: [null, [], [Persistent], [Persistent, Ephemeral]]
      spec/podInfoOnMount: [null, true]
      spec/fsGroupPolicy: [null, File]
  - object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: *cluster-scoped, value: 1}
    choices: {value: [null, 0, 1], preemptionPolicy: [null, PreemptLowerPriority, Never], description: [null, a]}
  - object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: *cluster-scoped, handler: a}
    choices: {handler: [a, b], overhead: [null, {podFixed: {cpu: 1}}]}
  - object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: *cluster-scoped, spec: {controller: example.com/a}}
    choices: {spec/controller: [example.com/a, example.com/b], spec/parameters: [null, {kind: A, name: a}]}
  - object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: *metadata, addressType: IPv4, endpoints: []}
    choices: {addressType: [IPv4, IPv6], ports: [null, [{port: 80}]]}
  - object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: $NAME, namespace: quotas}, spec: {hard: {pods: 1}}}
    choices:
      spec/hard/pods: [1, 2]
      spec/scopes: [null, [], [BestEffort], [BestEffort, Terminating], [Terminating, BestEffort]]
      spec/scopeSelector: [null, {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}]

  - object:
      apiVersion: resource.k8s.io/v1
      kind: ResourceClaimTemplate
      metadata: *metadata
      spec: {spec: &devices {devices: {requests: [{name: a, exactly: {deviceClassName: gpu}}]}}}
    choices:
      spec/spec/devices/requests/0/exactly/count: [null, 1, 2]
      spec/spec/devices/requests/0/exactly/allocationMode: [null, ExactCount, All]
      spec/metadata: [null, {}, {labels: {a: b}}]
      metadata/labels: [null, {a: b}]
  - object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: *metadata, spec: *devices}
    choices: {spec/devices/requests/0/exactly/count: [null, 1, 2], metadata/labels: [null, {a: b}]}

  - object:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: things.$NAME.example.com}
      spec:
        group: $NAME.example.com
        scope: Namespaced
        names: {kind: Thing, plural: things}
        versions: [&v1 {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
    choices:
      spec/scope: [Namespaced, Cluster]
      spec/names/kind: [Thing, Item]
      spec/names/shortNames: [null, [th]]
      spec/versions:
        - [*v1]
        - [{<<: *v1, name: v2}]
        - [{<<: *v1, storage: false}, {<<: *v1, name: v2}]
        - [*v1, {<<: *v1, name: v2, storage: false}]
