# CloudNativePG v1.30.0
# https://github.com/cloudnative-pg/cloudnative-pg/blob/v1.30.0/pkg/specs/pgbouncer/deployments.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: cnpg-pooler
spec:
  group: postgresql.cnpg.io
  kind: Pooler
  scale: instances
  let:
    - name: replicas
      expression: values.?instances.orValue(1)
    - name: strategy
      expression: values.?deploymentStrategy.orValue({})
    - name: recreate
      expression: strategy.?type.orValue("") == "Recreate"
    - name: podSpec
      expression: values.?template.?spec.orValue({})
    - name: containers
      expression: podSpec.?containers.orValue([])
    - name: initContainers
      expression: podSpec.?initContainers.orValue([])
    # The bootstrap container takes the resources of the pod, not those of pgbouncer, and so usually has none.
    - name: bootstrap
      expression: '{"name": "bootstrap-controller", ?"resources": podSpec.?resources}'
  workloads:
    - replicas: replicas
      surge: 'recreate || replicas == 0 ? 0 : strategy.?rollingUpdate.?maxSurge.orValue("25%")'
      unavailable: 'recreate ? 1 : strategy.?rollingUpdate.?maxUnavailable.orValue("25%")'
      template: |-
        patch(values.?template.orValue({}), {"spec": {
          "containers": containers
            + (containers.exists(c, c.?name.orValue("") == "pgbouncer") ? [] : [{"name": "pgbouncer"}]),
          "initContainers": initContainers.map(c,
            c.?name.orValue("") != bootstrap.name || c.?resources.?requests.hasValue() || c.?resources.?limits.hasValue()
              ? c : patch(c, bootstrap))
            + (initContainers.exists(c, c.?name.orValue("") == bootstrap.name) ? [] : [bootstrap])
        }})
