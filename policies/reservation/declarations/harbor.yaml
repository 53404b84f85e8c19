# The components that the tenant sizes, and the volumes of the database, Redis and Trivy.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: harbor
spec:
  group: apps.cozystack.io
  kind: Harbor
  let:
    - name: databases
      expression: |-
        values.database.replicas < 0 ? fail("database.replicas is negative") : values.database.replicas
    - name: caches
      expression: |-
        values.redis.replicas < 0 ? fail("redis.replicas is negative") : values.redis.replicas
    # The registry's size is used twice.
    - name: parts
      expression: |-
        [{"count": 1, "of": values.core}, {"count": 2, "of": values.registry}, {"count": 1, "of": values.jobservice}]
          + (values.trivy.enabled ? [{"count": 1, "of": values.trivy}] : [])
    - name: pods
      expression: |-
        parts.map(p, {
          "count": p.count,
          "tier": preset(p.of.resourcesPreset),
          "own": has(p.of.resources) ? p.of.resources : {}
        })
  resources:
    cpu: |-
      sum(pods.map(p, sum([has(p.own.cpu) && p.own.cpu != null ? p.own.cpu : p.tier.cpu]).mul(p.count)))
    memory: |-
      sum(pods.map(p, sum([has(p.own.memory) && p.own.memory != null ? p.own.memory : p.tier.memory]).mul(p.count)))
    storage: |-
      sum([
        sum([values.database.size]).mul(databases),
        sum([values.redis.size]).mul(caches),
        values.trivy.enabled ? values.trivy.size : 0
      ])
