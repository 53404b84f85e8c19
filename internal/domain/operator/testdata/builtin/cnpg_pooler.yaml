- name: defaults
  want: |
    a x1, surge 25%, unavailable 25%
      pgbouncer -/- -/-
      init bootstrap-controller -/- -/-
- name: empty fields
  spec: {template: {metadata: null, spec: {containers: [], resources: null}}, deploymentStrategy: {type: ""}}
  same: defaults
- name: the bootstrap container does not take the size of pgbouncer
  spec:
    instances: 4
    deploymentStrategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}
    template: {spec: {containers: [{name: pgbouncer, resources: {requests: {cpu: 100m}}}]}}
  want: |
    a x4, surge 2, unavailable 0
      pgbouncer 100m/- -/-
      init bootstrap-controller -/- -/-
- name: it takes the size of the pod
  spec:
    deploymentStrategy: {type: Recreate}
    template: {spec: {resources: {limits: {cpu: 1}}, containers: [{image: proxy}], initContainers: [{name: bootstrap-controller, resources: {}}]}}
  want: |
    a x1
      - -/- -/-
      pgbouncer -/- -/-
      init bootstrap-controller -/- 1/-
      resources {"limits":{"cpu":1}}
- name: unless the template sizes it; no pods, no surge
  spec:
    instances: 0
    deploymentStrategy: {rollingUpdate: {maxSurge: 1}}
    template: {spec: {resources: {limits: {cpu: 1}}, initContainers: [{name: bootstrap-controller, resources: {requests: {cpu: 5m}}}]}}
  want: |
    a x0, surge 0, unavailable 25%
      pgbouncer -/- -/-
      init bootstrap-controller 5m/- -/-
      resources {"limits":{"cpu":1}}
