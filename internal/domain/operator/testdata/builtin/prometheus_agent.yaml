- name: defaults
  want: |
    prom-agent-a x1
      prometheus -/- -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
- name: empty fields
  spec: {mode: "", resources: null, storage: null}
  same: defaults
- name: shards with a claim
  spec: {mode: StatefulSet, replicas: 3, shards: 2, storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 9Gi}}}}}}
  want: |
    prom-agent-a x3
      prometheus -/- -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
      claim prom-agent-a-db 9Gi
    prom-agent-a-shard-1 x3
      prometheus -/- -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
      claim prom-agent-a-db 9Gi
- name: a DaemonSet has no shards and no claims
  spec:
    mode: DaemonSet
    shards: 2
    resources: {requests: {cpu: 100m}}
    nodeSelector: {pool: a}
    storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 9Gi}}}}}
  want: |
    prom-agent-a per node
      prometheus 100m/- -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
      nodeSelector {"pool":"a"}
