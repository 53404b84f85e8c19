# Every process has the same resources, and each storage process a volume.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: foundationdb
spec:
  group: apps.cozystack.io
  kind: FoundationDB
  let:
    - name: counts
      expression: values.cluster.processCounts
    # A negative count is the operator's way to say "none".
    - name: stores
      expression: |-
        counts.storage > 0 ? counts.storage : 0
    - name: processes
      expression: |-
        stores
          + (counts.stateless > 0 ? counts.stateless : 0)
          + (counts.cluster_controller > 0 ? counts.cluster_controller : 0)
    - name: tier
      expression: preset(values.resourcesPreset)
    - name: own
      expression: |-
        has(values.resources) ? values.resources : {}
  resources:
    cpu: |-
      sum([has(own.cpu) && own.cpu != null ? own.cpu : tier.cpu]).mul(processes)
    memory: |-
      sum([has(own.memory) && own.memory != null ? own.memory : tier.memory]).mul(processes)
    storage: sum([values.storage.size]).mul(stores)
