- name: defaults
  spec: {storage: {size: 2Gi}}
  want: |
    a x1
      postgres -/- -/-
      claim pgdata 2Gi
- name: empty fields
  metadata: {annotations: {cnpg.io/hibernation: "off"}}
  spec:
    resources: null
    affinity: {}
    plugins: [{name: backup, enabled: false}]
    walStorage: {}
    storage: {size: "", storageClass: null, pvcTemplate: {resources: {requests: {storage: 2Gi}}}}
  same: defaults
- name: size and class win over the template
  spec:
    instances: 3
    resources: {requests: {cpu: 1, memory: 2Gi}, limits: {cpu: 2}}
    storage: {size: 20Gi, storageClass: fast, pvcTemplate: {storageClassName: slow, resources: {requests: {storage: 1Gi}}}}
    walStorage: {pvcTemplate: {storageClassName: slow, resources: {requests: {storage: 5Gi}}}}
    tablespaces: [{name: archive, storage: {size: 100Gi}}]
  want: |
    a x3
      postgres 1/2Gi 2/-
      claim pgdata 20Gi fast
      claim pg-wal 5Gi slow
      claim tbs-archive 100Gi
- name: metadata, scheduling and a plugin
  spec:
    inheritedMetadata: {labels: {team: a}, annotations: {note: b}}
    priorityClassName: high
    affinity: {topologyKey: zone, nodeSelector: {pool: db}, tolerations: [{operator: Exists}], nodeAffinity: {}}
    ephemeralVolumeSource: {volumeClaimTemplate: {}}
    plugins: [{name: backup}]
  want: |
    a x1
      postgres -/- -/-
      annotations {"note":"b"}
      labels {"team":"a"}
      affinity {"nodeAffinity":{}}
      nodeSelector {"pool":"db"}
      priorityClassName "high"
      tolerations [{"operator":"Exists"}]
      volumes [{"ephemeral":{"volumeClaimTemplate":{}},"name":"scratch-data"}]
    incomplete: its plugins add sidecars of unknown size
- name: hibernation keeps the claims
  metadata: {annotations: {cnpg.io/hibernation: "on"}}
  spec: {instances: 2, storage: {size: 8Gi}}
  want: |
    a x2
      claim pgdata 8Gi
