# HAProxy in front of nginx, and a cache volume for each nginx.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: httpcache
spec:
  group: apps.cozystack.io
  kind: HTTPCache
  let:
    - name: proxies
      expression: |-
        values.haproxy.replicas < 0 ? fail("haproxy.replicas is negative") : values.haproxy.replicas
    - name: caches
      expression: |-
        values.nginx.replicas < 0 ? fail("nginx.replicas is negative") : values.nginx.replicas
    - name: parts
      expression: |-
        [{"count": proxies, "of": values.haproxy}, {"count": caches, "of": values.nginx}]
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
    storage: sum([values.size]).mul(caches)
    services.loadbalancers: |-
      values.external ? 1 : 0
