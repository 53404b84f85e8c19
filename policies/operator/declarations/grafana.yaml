# grafana-operator v5.24.0
# https://github.com/grafana/grafana-operator/blob/v5.24.0/controllers/reconcilers/grafana/deployment_reconciler.go
# https://github.com/grafana/grafana-operator/blob/v5.24.0/controllers/reconcilers/grafana/pvc_reconciler.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: grafana
spec:
  group: grafana.integreatly.org
  kind: Grafana
  let:
    - name: deployment
      expression: values.?deployment.?spec.orValue({})
    - name: replicas
      expression: deployment.?replicas.orValue(1)
    - name: strategy
      expression: deployment.?strategy.orValue({})
    - name: recreate
      expression: strategy.?type.orValue("") == "Recreate"
    - name: grafana
      expression: |-
        {"name": "grafana", "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": "1Gi"}}}
  workloads:
    - when: "!has(values.external)"
      name: metadata.name + "-deployment"
      replicas: replicas
      surge: 'recreate || replicas == 0 ? 0 : strategy.?rollingUpdate.?maxSurge.orValue("25%")'
      unavailable: 'recreate ? 1 : strategy.?rollingUpdate.?maxUnavailable.orValue("25%")'
      template: 'patch({"spec": {"containers": [grafana]}}, deployment.?template.orValue({}))'
      incomplete: |-
        deployment.?template.?spec.?containers.orValue([]).all(container, has(container.name))
          ? "" : "one of its containers has no name"
    # All replicas share the one claim.
    - when: "!has(values.external) && values.?persistentVolumeClaim.?spec.hasValue()"
      name: metadata.name + "-pvc"
      claims: '[{"metadata": {"name": metadata.name + "-pvc"}, "spec": values.persistentVolumeClaim.spec}]'
