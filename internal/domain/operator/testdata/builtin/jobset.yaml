- name: defaults
  spec: {replicatedJobs: &jobs [{name: work, template: {spec: {template: &pod {spec: {containers: [{name: app}]}}}}}]}
  want: |
    a-work x1
      app -/- -/-
      restartPolicy "OnFailure"
- name: empty fields
  spec:
    suspend: null
    replicatedJobs: [{name: work, dependsOn: null, template: {spec: {completions: null, template: {spec: {restartPolicy: "", containers: [{name: app}]}}}}}]
  status: {terminalState: ""}
  same: defaults
- name: jobs times pods, and jobs that wait
  spec:
    replicatedJobs:
      - {name: work, replicas: 3, template: {spec: {parallelism: 4, completions: 2, template: {spec: {restartPolicy: Never, containers: [{image: app}]}}}}}
      - {name: watch, dependsOn: [{name: work, status: Ready}], template: {spec: {parallelism: 2, completions: 9, template: *pod}}}
      - {name: report, dependsOn: [{name: work, status: Complete}], template: {spec: {parallelism: 5, template: *pod}}}
  want: |
    a-work x6
      - -/- -/-
      restartPolicy "Never"
    a-watch x2
      app -/- -/-
      restartPolicy "OnFailure"
    a-report x0 up to 5
      app -/- -/-
      restartPolicy "OnFailure"
- name: suspended, with claims
  spec:
    suspend: true
    replicatedJobs: *jobs
    volumeClaimPolicies:
      - templates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 5Gi}}}}]
      - templates: [{metadata: {name: model}, spec: {resources: {requests: {storage: 9Gi}}}}]
  want: |
    data-a x1
      claim data 5Gi
    model-a x1
      claim model 9Gi
- name: finished
  spec: {replicatedJobs: *jobs}
  status: {terminalState: Completed}
  want: ""
