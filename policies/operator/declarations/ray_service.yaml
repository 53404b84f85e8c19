# KubeRay v1.7.0
# https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/apis/ray/v1/rayservice_types.go
# https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/controllers/ray/common/pod.go
# https://github.com/ray-project/kuberay/blob/v1.7.0/ray-operator/controllers/ray/utils/util.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: ray-service
spec:
  group: ray.io
  kind: RayService
  let:
    - name: cluster
      expression: values.rayClusterConfig
    - name: suspended
      expression: values.?suspend.orValue(false) || cluster.?suspend.orValue(false)
    # An upgrade starts a second cluster beside the first.
    - name: upgradeSurge
      expression: 'values.?upgradeStrategy.?type.orValue("") == "None" ? dyn(0) : "100%"'
    - name: autoscaling
      expression: cluster.?enableInTreeAutoscaling.orValue(false)
    - name: autoscaler
      expression: |-
        {
          "name": "autoscaler",
          "resources": cluster.?autoscalerOptions.?resources.orValue(
            {"requests": {"cpu": "500m", "memory": "512Mi"}, "limits": {"cpu": "500m", "memory": "512Mi"}})
        }
    - name: waitForGCS
      expression: |-
        {
          "name": "wait-gcs-ready",
          "resources": {"requests": {"cpu": "200m", "memory": "256Mi"}, "limits": {"cpu": "200m", "memory": "256Mi"}}
        }
    # The CRD's default for maxReplicas, which stands for no bound.
    - name: unbounded
      expression: "2147483647"
    - name: workerGroups
      expression: |-
        cluster.?workerGroupSpecs.orValue([]).filter(group, !suspended && !group.?suspend.orValue(false)).map(group, {
          "name": group.?groupName.orValue(""),
          "replicas": [
            group.?minReplicas.orValue(0),
            [group.?replicas.orValue(0), group.?maxReplicas.orValue(unbounded)].min()
          ].max(),
          "maxReplicas": group.?maxReplicas.orValue(unbounded),
          "hosts": group.?numOfHosts.orValue(1),
          "template": group.template
        })
    - name: head
      expression: cluster.headGroupSpec.template
  workloads:
    - when: "!suspended"
      name: metadata.name + "-head"
      surge: upgradeSurge
      template: |-
        autoscaling ? patch(head, {"spec": {"containers": head.spec.containers + [autoscaler]}}) : head
    - forEach: workerGroups
      name: metadata.name + "-" + each.name + "-worker"
      replicas: each.replicas * each.hosts
      maxReplicas: '(autoscaling && each.maxReplicas < unbounded ? each.maxReplicas : each.replicas) * each.hosts'
      surge: upgradeSurge
      template: |-
        patch(each.template, {"spec": {"initContainers": each.template.?spec.?initContainers.orValue([]) + [waitForGCS]}})
      incomplete: |-
        autoscaling && each.maxReplicas >= unbounded ? "a worker group autoscales and has no maxReplicas" : ""
