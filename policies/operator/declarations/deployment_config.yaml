# OpenShift: openshift-apiserver 56aa2d96e and openshift-controller-manager 26d20feae
# https://github.com/openshift/openshift-apiserver/blob/56aa2d96e/pkg/apps/apis/apps/v1/defaults.go
# https://github.com/openshift/openshift-controller-manager/blob/26d20feae/pkg/apps/deployer/deployer_controller.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: deployment-config
spec:
  group: apps.openshift.io
  kind: DeploymentConfig
  scale: replicas
  let:
    - name: replicas
      expression: 'values.?test.orValue(false) ? 0 : values.?replicas.orValue(0)'
    - name: strategy
      expression: values.?strategy.orValue({})
    - name: rolling
      expression: strategy.?type.orValue("") in ["", "Rolling"]
    - name: rollingParams
      expression: strategy.?rollingParams.orValue({})
    # Each of the two has a default only if the other is omitted or zero.
    - name: maxSurge
      expression: |-
        rollingParams.?maxSurge.orValue(rollingParams.?maxUnavailable.orValue(0) in [0, "0%"] ? "25%" : dyn(0))
    - name: maxUnavailable
      expression: |-
        rollingParams.?maxUnavailable.orValue(rollingParams.?maxSurge.orValue(0) in [0, "0%"] ? "25%" : dyn(0))
  workloads:
    - replicas: replicas
      surge: 'rolling && replicas > 0 ? maxSurge : 0'
      unavailable: 'rolling ? maxUnavailable : 1'
      template: values.template
    # Every rollout, the first too, runs a deployer pod. Its deadline puts it in the quota scope Terminating.
    - name: metadata.name + "-deploy"
      replicas: "0"
      surge: "1"
      template: |-
        {
          "metadata": {?"labels": strategy.?labels, ?"annotations": strategy.?annotations},
          "spec": {
            "containers": [{"name": "deployment", ?"resources": strategy.?resources}],
            "activeDeadlineSeconds": strategy.?activeDeadlineSeconds.orValue(21600),
            "restartPolicy": "Never",
            ?"nodeSelector": values.template.?spec.?nodeSelector,
            ?"tolerations": values.template.?spec.?tolerations
          }
        }
