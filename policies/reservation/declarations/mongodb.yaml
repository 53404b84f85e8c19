# The members of the replica set, or of every shard. Config servers and mongos are not reserved.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: mongodb
spec:
  group: apps.cozystack.io
  kind: MongoDB
  let:
    - name: sets
      expression: |-
        values.sharding ? values.shardingConfig.shards : [values]
    - name: members
      expression: |-
        sum(sets.map(s, s.replicas < 0 ? fail("replicas is negative") : s.replicas)).asInteger()
    - name: tier
      expression: preset(values.resourcesPreset)
    - name: own
      expression: |-
        has(values.resources) ? values.resources : {}
  resources:
    cpu: |-
      sum([has(own.cpu) && own.cpu != null ? own.cpu : tier.cpu]).mul(members)
    memory: |-
      sum([has(own.memory) && own.memory != null ? own.memory : tier.memory]).mul(members)
    storage: sum(sets.map(s, sum([s.size]).mul(s.replicas)))
    services.loadbalancers: |-
      !values.external ? 0 : values.sharding ? 1 : members
