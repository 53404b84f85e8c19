- name: defaults
  want: |
    a-deployment x1, surge 25%, unavailable 25%
      grafana 100m/256Mi -/1Gi
- name: empty fields
  spec: {external: null, persistentVolumeClaim: null, deployment: {spec: {template: {spec: {containers: [{name: grafana, resources: null}]}}}}}
  same: defaults
- name: patched, with one claim for all replicas
  spec:
    deployment:
      spec:
        replicas: 2
        strategy: {type: Recreate}
        template: {spec: {containers: [{name: proxy}, {name: grafana, resources: {requests: {memory: 512Mi}}}]}}
    persistentVolumeClaim: &claim {spec: {resources: {requests: {storage: 5Gi}}}}
  want: |
    a-deployment x2
      grafana 100m/512Mi -/1Gi
      proxy -/- -/-
    a-pvc x1
      claim a-pvc 5Gi
- name: a strategy, and a container without a name
  spec: {deployment: {spec: {strategy: {rollingUpdate: {maxSurge: 1}}, template: {spec: {containers: [{image: grafana}]}}}}}
  want: |
    a-deployment x1, surge 1, unavailable 25%
      - -/- -/-
    incomplete: one of its containers has no name
- name: external
  spec: {external: {url: "https://grafana.example.com"}, persistentVolumeClaim: *claim}
  want: ""
