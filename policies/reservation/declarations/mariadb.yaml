# Each replica has its own resources and volume.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: mariadb
spec:
  group: apps.cozystack.io
  kind: MariaDB
  let:
    - name: replicas
      expression: |-
        values.replicas < 0 ? fail("replicas is negative") : values.replicas
    - name: tier
      expression: preset(values.resourcesPreset)
    - name: own
      expression: |-
        has(values.resources) ? values.resources : {}
  resources:
    cpu: |-
      sum([has(own.cpu) && own.cpu != null ? own.cpu : tier.cpu]).mul(replicas)
    memory: |-
      sum([has(own.memory) && own.memory != null ? own.memory : tier.memory]).mul(replicas)
    storage: sum([values.size]).mul(replicas)
    services.loadbalancers: |-
      values.external ? 1 : 0
