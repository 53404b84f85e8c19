# LeaderWorkerSet v0.10.0
# https://github.com/kubernetes-sigs/lws/blob/v0.10.0/pkg/controllers/leaderworkerset_controller.go
# https://github.com/kubernetes-sigs/lws/blob/v0.10.0/pkg/controllers/pod_controller.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: leader-worker-set
spec:
  group: leaderworkerset.x-k8s.io
  kind: LeaderWorkerSet
  scale: replicas
  let:
    - name: groups
      expression: values.?replicas.orValue(1)
    - name: group
      expression: values.leaderWorkerTemplate
    - name: workers
      expression: group.?size.orValue(1) - 1
    - name: rollingUpdate
      expression: values.?rolloutStrategy.?rollingUpdateConfiguration.orValue({})
    - name: maxSurge
      expression: rollingUpdate.?maxSurge.orValue(0)
    - name: maxUnavailable
      expression: rollingUpdate.?maxUnavailable.orValue(1)
    # Both count whole groups. A percentage of surge rounds up, and one of unavailable down.
    - name: surgeGroups
      expression: |-
        [groups, type(maxSurge) == string ? (groups * int(maxSurge.replace("%", "")) + 99) / 100 : maxSurge].min()
    - name: unavailableGroups
      expression: |-
        type(maxUnavailable) == string ? groups * int(maxUnavailable.replace("%", "")) / 100 : maxUnavailable
  workloads:
    - replicas: groups
      surge: surgeGroups
      unavailable: unavailableGroups
      template: group.?leaderTemplate.orValue(group.workerTemplate)
      claims: group.?volumeClaimTemplates.orValue([])
    - when: workers > 0
      name: metadata.name + "-workers"
      replicas: groups * workers
      surge: surgeGroups * workers
      unavailable: unavailableGroups * workers
      template: group.workerTemplate
      claims: group.?volumeClaimTemplates.orValue([])
