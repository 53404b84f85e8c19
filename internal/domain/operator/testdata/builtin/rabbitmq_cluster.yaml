- name: defaults
  want: |
    a-server x1
      rabbitmq 1/2Gi 2/2Gi
      init setup-container 20m/64Mi 20m/64Mi
      claim persistence 10Gi
- name: empty fields
  spec: {resources: null, persistence: {}, secretBackend: {}, override: {statefulSet: {spec: {volumeClaimTemplates: [], template: {spec: {containers: []}}}}}}
  same: defaults
- name: no resources and no storage
  spec: {replicas: 3, resources: {}, persistence: {storage: 0Gi}, override: {statefulSet: {spec: {volumeClaimTemplates: [{spec: {}}]}}}}
  want: |
    a-server x3
      rabbitmq -/- -/-
      init setup-container 20m/64Mi 20m/64Mi
- name: zero as a number
  spec: {replicas: 3, resources: {}, persistence: {storage: 0}}
  same: no resources and no storage
- name: Vault, scheduling and a class
  spec:
    secretBackend: {vault: {role: rabbit, defaultUserPath: secret/user, defaultUserUpdaterImage: ""}}
    tolerations: [{operator: Exists}]
    affinity: {nodeAffinity: {}}
    persistence: {storage: 4Gi, storageClassName: fast}
  want: |
    a-server x1
      rabbitmq 1/2Gi 2/2Gi
      init setup-container 20m/64Mi 20m/64Mi
      annotations {"vault.hashicorp.com/agent-init-first":"true","vault.hashicorp.com/agent-inject":"true"}
      affinity {"nodeAffinity":{}}
      tolerations [{"operator":"Exists"}]
      claim persistence 4Gi fast
- name: a default user in Vault brings the updater
  spec: {secretBackend: {vault: {defaultUserPath: secret/user, annotations: {note: b}}}}
  want: |
    a-server x1
      rabbitmq 1/2Gi 2/2Gi
      default-user-credential-updater 10m/512Ki 500m/128Mi
      init setup-container 20m/64Mi 20m/64Mi
      annotations {"note":"b","vault.hashicorp.com/agent-init-first":"true","vault.hashicorp.com/agent-inject":"true"}
      claim persistence 10Gi
- name: override
  spec:
    replicas: 5
    override:
      statefulSet:
        spec:
          replicas: 2
          volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 3Gi}}}}]
          template:
            spec:
              hostNetwork: true
              priorityClassName: high
              containers: [{name: exporter}, {name: rabbitmq, resources: {requests: {cpu: 250m}}}]
  want: |
    a-server x2
      rabbitmq 250m/2Gi 2/2Gi
      exporter -/- -/-
      init setup-container 20m/64Mi 20m/64Mi
      priorityClassName "high"
      claim data 3Gi
- name: a container without a name
  spec: {override: {statefulSet: {spec: {template: {spec: {initContainers: [{image: wait}]}}}}}}
  want: |
    a-server x1
      rabbitmq 1/2Gi 2/2Gi
      init - -/- -/-
      claim persistence 10Gi
    incomplete: one of its containers has no name
