# With autoscaling on, the most instances that it can reach are reserved.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: postgres
spec:
  group: apps.cozystack.io
  kind: Postgres
  let:
    - name: replicas
      expression: |-
        values.replicas < 0 ? fail("replicas is negative") : values.replicas
    # Older schemas have no autoscaling.
    - name: autoscaling
      expression: |-
        has(values.autoscaling) ? values.autoscaling : {}
    - name: most
      expression: |-
        !(has(autoscaling.enabled) && autoscaling.enabled != null && autoscaling.enabled) ? 0
          : !(has(autoscaling.maxReplicas) && autoscaling.maxReplicas != null) ? 6
          : autoscaling.maxReplicas < 0 ? fail("autoscaling.maxReplicas is negative")
          : autoscaling.maxReplicas
    - name: instances
      expression: |-
        most > replicas ? most : replicas
    - name: tier
      expression: preset(values.resourcesPreset)
    - name: own
      expression: |-
        has(values.resources) ? values.resources : {}
  resources:
    cpu: |-
      sum([has(own.cpu) && own.cpu != null ? own.cpu : tier.cpu]).mul(instances)
    memory: |-
      sum([has(own.memory) && own.memory != null ? own.memory : tier.memory]).mul(instances)
    storage: sum([values.size]).mul(instances)
    services.loadbalancers: |-
      values.external ? 1 : 0
