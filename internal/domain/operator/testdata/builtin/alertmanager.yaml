- name: defaults
  want: |
    alertmanager-a x1
      alertmanager -/200Mi -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
- name: empty fields
  spec: {resources: {requests: null, limits: {}}, storage: {volumeClaimTemplate: {}}}
  same: defaults
- name: the default request is set above a smaller limit
  spec: {replicas: 3, resources: {limits: {memory: 128Mi}}, storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}}}
  want: |
    alertmanager-a x3
      alertmanager -/200Mi -/128Mi
      config-reloader 10m/50Mi 10m/50Mi assumed
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
      claim alertmanager-a-db 1Gi
- name: a request of its own
  spec: {resources: {requests: {cpu: 0.5, memory: 64Mi}}, hostNetwork: true}
  want: |
    alertmanager-a x1
      alertmanager 0.5/64Mi -/-
      config-reloader 10m/50Mi 10m/50Mi assumed
      init init-config-reloader 10m/50Mi 10m/50Mi assumed
      hostNetwork true
