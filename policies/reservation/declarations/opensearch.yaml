# The nodes, and the dashboards if they are on.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: opensearch
spec:
  group: apps.cozystack.io
  kind: OpenSearch
  let:
    - name: replicas
      expression: |-
        values.replicas < 0 ? fail("replicas is negative") : values.replicas
    # The chart takes 0 for "not set", and runs one.
    - name: dashboards
      expression: |-
        !values.dashboards.enabled ? 0
          : values.dashboards.replicas < 0 ? fail("dashboards.replicas is negative")
          : values.dashboards.replicas == 0 ? 1
          : values.dashboards.replicas
    - name: parts
      expression: |-
        [{"count": replicas, "of": values}]
          + (dashboards > 0 ? [{"count": dashboards, "of": values.dashboards}] : [])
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
    storage: sum([values.size]).mul(replicas)
    services.loadbalancers: |-
      values.external ? (dashboards > 0 ? 2 : 1) : 0
