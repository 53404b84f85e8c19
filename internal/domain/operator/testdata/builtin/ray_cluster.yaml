- name: defaults
  spec:
    headGroupSpec: &head {template: &pod {spec: {containers: [{name: ray}]}}}
    workerGroupSpecs: [{groupName: cpu, replicas: null, template: *pod}]
  want: |
    a-head x1
      ray -/- -/-
    a-cpu-worker x0
      ray -/- -/-
      init wait-gcs-ready 200m/256Mi 200m/256Mi
- name: replicas are brought within their bounds
  spec:
    headGroupSpec: *head
    workerGroupSpecs:
      - {groupName: few, replicas: 1, minReplicas: 2, maxReplicas: 9, numOfHosts: 4, template: *pod}
      - {groupName: many, replicas: 7, maxReplicas: 3, template: {spec: {containers: [{image: ray}], initContainers: [{image: wait}]}}}
      - {groupName: idle, replicas: 5, suspend: true, template: *pod}
  want: |
    a-head x1
      ray -/- -/-
    a-few-worker x8
      ray -/- -/-
      init wait-gcs-ready 200m/256Mi 200m/256Mi
    a-many-worker x3
      - -/- -/-
      init - -/- -/-
      init wait-gcs-ready 200m/256Mi 200m/256Mi
- name: autoscaling
  spec:
    enableInTreeAutoscaling: true
    autoscalerOptions: {resources: null}
    headGroupSpec: *head
    workerGroupSpecs: [{groupName: gpu, replicas: 1, maxReplicas: 4, numOfHosts: 2, template: *pod}]
  want: |
    a-head x1
      ray -/- -/-
      autoscaler 500m/512Mi 500m/512Mi
    a-gpu-worker x2 up to 8
      ray -/- -/-
      init wait-gcs-ready 200m/256Mi 200m/256Mi
- name: no bound
  spec:
    enableInTreeAutoscaling: true
    autoscalerOptions: &options {resources: {requests: {cpu: 1}}}
    headGroupSpec: *head
    workerGroupSpecs: [{groupName: cpu, replicas: 2, template: *pod}]
  want: |
    a-head x1
      ray -/- -/-
      autoscaler 1/- -/-
    a-cpu-worker x2
      ray -/- -/-
      init wait-gcs-ready 200m/256Mi 200m/256Mi
    incomplete: a worker group autoscales and has no maxReplicas
- name: no bound, as the API server fills it in
  spec:
    enableInTreeAutoscaling: true
    autoscalerOptions: *options
    headGroupSpec: *head
    workerGroupSpecs: [{groupName: cpu, replicas: 2, maxReplicas: 2147483647, template: *pod}]
  same: no bound
- name: suspended
  spec: {suspend: true, headGroupSpec: *head, workerGroupSpecs: [{groupName: cpu, replicas: 2, template: *pod}]}
  want: ""
