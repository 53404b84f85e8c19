- name: defaults
  spec: {pytorchReplicaSpecs: &both {Master: {template: &pod {spec: {containers: [{name: pytorch}]}}}, Worker: {template: *pod}}}
  want: |
    a-master x1
      pytorch -/- -/-
      restartPolicy "OnFailure"
    a-worker x1
      pytorch -/- -/-
      init init-pytorch 50m/10Mi 100m/20Mi
      restartPolicy "OnFailure"
- name: lower case, no metrics, and still running
  spec:
    elasticPolicy: {maxReplicas: 9}
    runPolicy: null
    pytorchReplicaSpecs: {master: {restartPolicy: "", template: *pod}, worker: {replicas: null, template: *pod}}
  status: {conditions: [{type: Running, status: "True"}, {type: Failed, status: "False"}]}
  same: defaults
- name: elastic workers without a master
  spec:
    elasticPolicy: {maxReplicas: 9, metrics: [{type: Resource}]}
    pytorchReplicaSpecs: {Master: null, Worker: {replicas: 3, restartPolicy: ExitCode, template: *pod}}
  want: |
    a-worker x3 up to 9
      pytorch -/- -/-
      restartPolicy "Never"
- name: the master does not scale
  spec:
    elasticPolicy: {maxReplicas: 9, metrics: [{type: Resource}]}
    pytorchReplicaSpecs: {Master: {restartPolicy: Always, template: *pod}}
  want: |
    a-master x1
      pytorch -/- -/-
      restartPolicy "Always"
- name: suspended
  spec: {runPolicy: {suspend: true}, pytorchReplicaSpecs: *both}
  want: ""
- name: succeeded
  spec: {pytorchReplicaSpecs: *both}
  status: {conditions: [{type: Succeeded, status: "True"}]}
  want: ""
- name: failed
  spec: {pytorchReplicaSpecs: *both}
  status: {conditions: [{type: Failed, status: "True"}]}
  want: ""
