# Every replica of every shard, and the keepers if they are on.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: clickhouse
spec:
  group: apps.cozystack.io
  kind: ClickHouse
  let:
    - name: replicas
      expression: |-
        values.replicas < 0 ? fail("replicas is negative") : values.replicas
    - name: shards
      expression: |-
        values.shards < 0 ? fail("shards is negative") : values.shards
    - name: servers
      expression: shards * replicas
    - name: keeper
      expression: values.clickhouseKeeper
    - name: keepers
      expression: |-
        !keeper.enabled ? 0 : keeper.replicas < 0 ? fail("clickhouseKeeper.replicas is negative") : keeper.replicas
    - name: pods
      expression: |-
        [{"count": servers, "tier": preset(values.resourcesPreset)}]
          + (keeper.enabled ? [{"count": keepers, "tier": preset(keeper.resourcesPreset)}] : [])
    # The chart lets the top-level resources override the keepers' preset too.
    - name: own
      expression: |-
        has(values.resources) ? values.resources : {}
  resources:
    cpu: |-
      sum(pods.map(p, sum([has(own.cpu) && own.cpu != null ? own.cpu : p.tier.cpu]).mul(p.count)))
    memory: |-
      sum(pods.map(p, sum([has(own.memory) && own.memory != null ? own.memory : p.tier.memory]).mul(p.count)))
    storage: |-
      sum([values.size, values.logStorageSize]).mul(servers)
        .add(sum(keeper.enabled ? [keeper.size] : []).mul(keepers))
