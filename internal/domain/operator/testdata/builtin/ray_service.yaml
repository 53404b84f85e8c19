- name: an upgrade doubles it
  spec:
    rayClusterConfig: &cluster
      enableInTreeAutoscaling: true
      headGroupSpec: &head {template: &pod {spec: {containers: [{name: ray}]}}}
      workerGroupSpecs: [{groupName: cpu, minReplicas: 1, maxReplicas: 3, numOfHosts: 2, template: *pod}]
  want: |
    a-head x1, surge 100%, unavailable 1
      ray -/- -/-
      autoscaler 500m/512Mi 500m/512Mi
    a-cpu-worker x2 up to 6, surge 100%, unavailable 1
      ray -/- -/-
      init wait-gcs-ready 200m/256Mi 200m/256Mi
- name: no upgrades
  spec: {upgradeStrategy: {type: None}, rayClusterConfig: {headGroupSpec: *head, workerGroupSpecs: null}}
  want: |
    a-head x1
      ray -/- -/-
- name: suspended
  spec: {suspend: true, rayClusterConfig: *cluster}
  want: ""
- name: its cluster is suspended
  spec: {rayClusterConfig: {<<: *cluster, suspend: true}}
  want: ""
