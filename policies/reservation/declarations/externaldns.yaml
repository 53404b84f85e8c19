# One controller.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: externaldns
spec:
  group: apps.cozystack.io
  kind: ExternalDNS
  let:
    - name: tier
      expression: preset(values.resourcesPreset)
    - name: own
      expression: |-
        has(values.resources) ? values.resources : {}
  resources:
    cpu: |-
      sum([has(own.cpu) && own.cpu != null ? own.cpu : tier.cpu])
    memory: |-
      sum([has(own.memory) && own.memory != null ? own.memory : tier.memory])
