- name: defaults
  want: |
    a-kb x0, surge 25%, unavailable 25%
      kibana -/2Gi -/2Gi assumed
      init elastic-internal-init 100m/50Mi 100m/50Mi
- name: empty fields
  spec: {resources: {}, secureSettings: null, podTemplate: {spec: {containers: [{name: kibana, resources: {requests: null}}]}}}
  same: defaults
- name: an init container that takes the default is assumed too
  spec: {count: 1, secureSettings: [{secretName: keys}], podTemplate: {spec: {initContainers: [{name: plugins}]}}}
  want: |
    a-kb x1, surge 25%, unavailable 25%
      kibana -/2Gi -/2Gi assumed
      init elastic-internal-init-keystore 100m/128Mi 100m/128Mi
      init elastic-internal-init 100m/50Mi 100m/50Mi
      init plugins -/2Gi -/2Gi assumed
- name: sized
  spec:
    count: 2
    resources: {limits: {memory: 1Gi}}
    podTemplate:
      spec:
        nodeSelector: {pool: a}
        containers: [{name: kibana, resources: {requests: {cpu: 50m}}}]
        initContainers: [{image: plugins}, {name: wait, resources: {limits: {cpu: 1}}}, {name: elastic-internal-init, resources: {limits: {cpu: 2}}}]
  want: |
    a-kb x2, surge 25%, unavailable 25%
      kibana 50m/- -/1Gi
      init elastic-internal-init -/- 2/-
      init - 50m/- -/1Gi
      init wait -/- 1/-
      nodeSelector {"pool":"a"}
