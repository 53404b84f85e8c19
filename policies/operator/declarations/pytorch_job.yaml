# Kubeflow Training Operator v1.9.4
# https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/pytorch/initcontainer.go
# https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/pytorch/hpa.go
# https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/pytorch_defaults.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: pytorch-job
spec:
  group: kubeflow.org
  kind: PyTorchJob
  let:
    - name: finished
      expression: |-
        status.?conditions.orValue([]).exists(condition,
          condition.?type.orValue("") in ["Succeeded", "Failed"] && condition.?status.orValue("") == "True")
    - name: active
      expression: "!finished && !values.?runPolicy.?suspend.orValue(false)"
    # The operator takes the replica types in any case.
    - name: replicaSpecs
      expression: 'values.pytorchReplicaSpecs.transformMapEntry(replicaType, spec, {replicaType.lowerAscii(): spec})'
    - name: waitForMaster
      expression: |-
        {
          "name": "init-pytorch",
          "resources": {"requests": {"cpu": "50m", "memory": "10Mi"}, "limits": {"cpu": "100m", "memory": "20Mi"}}
        }
    - name: elasticMaxReplicas
      expression: |-
        size(values.?elasticPolicy.?metrics.orValue([])) > 0
          ? values.elasticPolicy.?maxReplicas.or(values.elasticPolicy.?minReplicas).orValue(0) : 0
  workloads:
    - forEach: '["master", "worker"]'
      when: active && each in replicaSpecs
      name: metadata.name + "-" + each
      replicas: replicaSpecs[each].?replicas.orValue(1)
      maxReplicas: 'each == "worker" ? elasticMaxReplicas : 0'
      # The restart policy beside the template overwrites the one in it.
      template: |-
        patch(replicaSpecs[each].template, {"spec": {
          "restartPolicy": {"": "OnFailure", "ExitCode": "Never"}[?replicaSpecs[each].?restartPolicy.orValue("")]
            .orValue(replicaSpecs[each].restartPolicy),
          "initContainers": replicaSpecs[each].template.?spec.?initContainers.orValue([])
            + (each == "worker" && "master" in replicaSpecs ? [waitForMaster] : [])
        }})
