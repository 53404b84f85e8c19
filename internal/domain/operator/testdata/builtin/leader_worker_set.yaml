- name: defaults
  spec: {rolloutStrategy: null, leaderWorkerTemplate: {leaderTemplate: null, workerTemplate: &worker {spec: {containers: [{name: worker}]}}}}
  want: |
    a x1
      worker -/- -/-
- name: whole groups
  spec:
    replicas: 2
    rolloutStrategy: {rollingUpdateConfiguration: {maxSurge: 1, maxUnavailable: 0}}
    leaderWorkerTemplate:
      size: 4
      leaderTemplate: {spec: {containers: [{name: leader}]}}
      workerTemplate: *worker
      volumeClaimTemplates: [{metadata: {name: cache}, spec: {resources: {requests: {storage: 7Gi}}}}]
  want: |
    a x2, surge 1, unavailable 0
      leader -/- -/-
      claim cache 7Gi
    a-workers x6, surge 3, unavailable 0
      worker -/- -/-
      claim cache 7Gi
- name: percentages are of groups
  spec:
    replicas: 5
    rolloutStrategy: {rollingUpdateConfiguration: {maxSurge: 25%, maxUnavailable: 25%}}
    leaderWorkerTemplate: {size: 3, workerTemplate: *worker}
  want: |
    a x5, surge 2, unavailable 1
      worker -/- -/-
    a-workers x10, surge 4, unavailable 2
      worker -/- -/-
- name: no more surge than groups
  spec: {replicas: 0, rolloutStrategy: {rollingUpdateConfiguration: {maxSurge: 2}}, leaderWorkerTemplate: {workerTemplate: *worker}}
  want: |
    a x0
      worker -/- -/-
