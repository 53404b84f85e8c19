- name: defaults
  want: |
    thanos-ruler-a x1
      thanos-ruler -/200Mi -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
- name: a claim and an init container
  spec:
    replicas: 2
    resources: {requests: {cpu: 150m}}
    initContainers: [{name: wait}]
    storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 2Gi}}}}}
  want: |
    thanos-ruler-a x2
      thanos-ruler 150m/200Mi -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
      init wait -/- -/-
      claim thanos-ruler-a-data 2Gi
