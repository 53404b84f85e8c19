# The brokers. ZooKeeper is not reserved.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: kafka
spec:
  group: apps.cozystack.io
  kind: Kafka
  let:
    - name: brokers
      expression: |-
        values.kafka.replicas < 0 ? fail("kafka.replicas is negative") : values.kafka.replicas
    - name: tier
      expression: preset(values.kafka.resourcesPreset)
    - name: own
      expression: |-
        has(values.kafka.resources) ? values.kafka.resources : {}
  resources:
    cpu: |-
      sum([has(own.cpu) && own.cpu != null ? own.cpu : tier.cpu]).mul(brokers)
    memory: |-
      sum([has(own.memory) && own.memory != null ? own.memory : tier.memory]).mul(brokers)
    storage: sum([values.kafka.size]).mul(brokers)
    # One for each broker and one to bootstrap.
    services.loadbalancers: |-
      values.external ? brokers + 1 : 0
