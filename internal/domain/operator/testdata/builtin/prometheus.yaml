- name: defaults
  want: |
    prometheus-a x1
      prometheus -/- -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
- name: empty fields, as charts render them
  spec: {shards: 0, replicas: null, resources: null, thanos: null, storage: {}, containers: [], podMetadata: {}, priorityClassName: ""}
  same: defaults
- name: shards, Thanos and a claim
  spec:
    replicas: 2
    shards: 2
    resources: {requests: {cpu: 1, memory: 2Gi}}
    thanos: {resources: {limits: {memory: 128Mi}}}
    storage: {volumeClaimTemplate: {spec: {storageClassName: fast, resources: {requests: {storage: 50Gi}}}}}
  want: |
    prometheus-a x2
      prometheus 1/2Gi -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
      thanos-sidecar -/- -/128Mi
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
      claim prometheus-a-db 50Gi fast
    prometheus-a-shard-1 x2
      prometheus 1/2Gi -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
      thanos-sidecar -/- -/128Mi
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
      claim prometheus-a-db 50Gi fast
- name: patched containers, scheduling and a named claim
  spec:
    podMetadata: {labels: {team: a}}
    containers: [{name: proxy}, {name: config-reloader, resources: {limits: {memory: 64Mi}}}, {name: prometheus, resources: null}]
    initContainers: [{name: init-config-reloader, resources: {requests: {cpu: 5m}}}]
    resources: {requests: {cpu: 500m}}
    nodeSelector: {pool: a}
    affinity: {nodeAffinity: {}}
    tolerations: [{operator: Exists}]
    priorityClassName: high
    hostNetwork: true
    storage: {volumeClaimTemplate: {metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}}
  want: |
    prometheus-a x1
      prometheus 500m/- -/-
      config-reloader 10m/50Mi 10m/64Mi assumed
      proxy -/- -/-
      init init-config-reloader 5m/50Mi 10m/50Mi assumed
      labels {"team":"a"}
      affinity {"nodeAffinity":{}}
      hostNetwork true
      nodeSelector {"pool":"a"}
      priorityClassName "high"
      tolerations [{"operator":"Exists"}]
      claim data 1Gi
- name: emptyDir wins
  spec: {storage: {emptyDir: {}, ephemeral: {volumeClaimTemplate: {}}, volumeClaimTemplate: {spec: {}}}}
  same: defaults
- name: ephemeral wins over a claim
  spec: {storage: {ephemeral: {volumeClaimTemplate: {}}, volumeClaimTemplate: {spec: {}}}, volumes: [{name: extra}]}
  want: |
    prometheus-a x1
      prometheus -/- -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
      volumes [{"ephemeral":{"volumeClaimTemplate":{}},"name":"prometheus-a-db"},{"name":"extra"}]
- name: a container without a name
  spec: {containers: [{image: proxy}]}
  want: |
    prometheus-a x1
      - -/- -/-
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
    incomplete: one of its containers has no name
- name: the operator without flags, among Deployments of any shape
  others:
    - &operator
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: operator, namespace: operators}
      spec: {template: {spec: {containers: [{name: proxy}, {name: operator, args: [--prometheus-config-reloader=reloader]}]}}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: bare, namespace: shop}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: no-list, namespace: shop}, spec: {template: {spec: {containers: app}}}}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: odd, namespace: shop}
      spec: {template: {spec: {containers: [null, {args: null}, {args: text}, {args: [1, null, {}, "--host=${HOST}"]}]}}}
  want: |
    prometheus-a x1
      prometheus -/- -/-
      config-reloader 10m/50Mi 10m/50Mi
      init init-config-reloader 10m/50Mi 10m/50Mi
- name: the operator's flags
  others:
    - &flags
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: flags, namespace: operators}
      spec:
        template:
          spec:
            containers:
              - args:
                  - --prometheus-config-reloader=reloader
                  - --config-reloader-cpu-request=1m
                  - --config-reloader-cpu-request=5m
                  - --config-reloader-cpu-limit=0
                  - --config-reloader-memory-request=
                  - --config-reloader-memory-limit
                  - 80Mi
                  - --namespaces=${NAMESPACES}
  want: |
    prometheus-a x1
      prometheus -/- -/-
      config-reloader 5m/50Mi -/80Mi
      init init-config-reloader 5m/50Mi -/80Mi
- name: two operators
  others: [*operator, *flags]
  same: defaults
- name: a flag that is no quantity
  others:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: operator, namespace: operators}
      spec: {template: {spec: {containers: [{args: [--prometheus-config-reloader=reloader, --config-reloader-cpu-limit=$(CPU)]}]}}}
  same: defaults
