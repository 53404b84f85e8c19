- name: defaults
  spec: {template: &pod {spec: {containers: [{name: app}]}}}
  want: |
    a x0, surge 0, unavailable 25%
      app -/- -/-
    a-deploy x0, surge 1, unavailable 1
      deployment -/- -/-
      activeDeadlineSeconds 21600
      restartPolicy "Never"
- name: a test runs no pods
  spec: {replicas: 3, test: true, template: *pod, strategy: {type: "", resources: null, rollingParams: {}}}
  same: defaults
- name: rolling
  spec: {replicas: 4, template: *pod, strategy: {rollingParams: {}}}
  want: |
    a x4, surge 25%, unavailable 25%
      app -/- -/-
    a-deploy x0, surge 1, unavailable 1
      deployment -/- -/-
      activeDeadlineSeconds 21600
      restartPolicy "Never"
- name: only a surge
  spec: {replicas: 4, template: *pod, strategy: {rollingParams: {maxSurge: 2}}}
  want: |
    a x4, surge 2, unavailable 0
      app -/- -/-
    a-deploy x0, surge 1, unavailable 1
      deployment -/- -/-
      activeDeadlineSeconds 21600
      restartPolicy "Never"
- name: a surge of zero
  spec: {replicas: 4, template: *pod, strategy: {rollingParams: {maxSurge: 0}}}
  want: |
    a x4, surge 0, unavailable 25%
      app -/- -/-
    a-deploy x0, surge 1, unavailable 1
      deployment -/- -/-
      activeDeadlineSeconds 21600
      restartPolicy "Never"
- name: only unavailable
  spec: {replicas: 4, template: *pod, strategy: {rollingParams: {maxUnavailable: 2}}}
  want: |
    a x4, surge 0, unavailable 2
      app -/- -/-
    a-deploy x0, surge 1, unavailable 1
      deployment -/- -/-
      activeDeadlineSeconds 21600
      restartPolicy "Never"
- name: none unavailable
  spec: {replicas: 4, template: *pod, strategy: {rollingParams: {maxUnavailable: 0%}}}
  want: |
    a x4, surge 25%, unavailable 0%
      app -/- -/-
    a-deploy x0, surge 1, unavailable 1
      deployment -/- -/-
      activeDeadlineSeconds 21600
      restartPolicy "Never"
- name: Recreate, and the deployer's own fields
  spec:
    replicas: 2
    strategy: {type: Recreate, resources: {limits: {cpu: 100m}}, labels: {team: a}, annotations: {note: b}, activeDeadlineSeconds: 60}
    template: {spec: {containers: [{name: app, resources: {limits: {cpu: 1}}}], nodeSelector: {pool: a}, tolerations: [{operator: Exists}]}}
  want: |
    a x2
      app -/- 1/-
      nodeSelector {"pool":"a"}
      tolerations [{"operator":"Exists"}]
    a-deploy x0, surge 1, unavailable 1
      deployment -/- 100m/-
      annotations {"note":"b"}
      labels {"team":"a"}
      activeDeadlineSeconds 60
      nodeSelector {"pool":"a"}
      restartPolicy "Never"
      tolerations [{"operator":"Exists"}]
