# The chart runs one server even for replicas: 0.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: openbao
spec:
  group: apps.cozystack.io
  kind: OpenBAO
  let:
    - name: replicas
      expression: |-
        values.replicas < 0 ? fail("replicas is negative") : values.replicas
    - name: servers
      expression: |-
        replicas > 1 ? replicas : 1
    - name: tier
      expression: preset(values.resourcesPreset)
    - name: own
      expression: |-
        has(values.resources) ? values.resources : {}
  resources:
    cpu: |-
      sum([has(own.cpu) && own.cpu != null ? own.cpu : tier.cpu]).mul(servers)
    memory: |-
      sum([has(own.memory) && own.memory != null ? own.memory : tier.memory]).mul(servers)
    storage: sum([values.size]).mul(servers)
    # Several servers get a Service for the active one and another for the standbys.
    services.loadbalancers: |-
      values.external ? 1 + (servers > 1 ? 2 : 0) + (values.ui ? 1 : 0) : 0
