# The control plane, and the pools of worker VMs.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: kubernetes
spec:
  group: apps.cozystack.io
  kind: Kubernetes
  let:
    - name: replicas
      expression: |-
        values.controlPlane.replicas < 0 ? fail("controlPlane.replicas is negative") : values.controlPlane.replicas
    - name: parts
      expression: |-
        [
          values.controlPlane.apiServer,
          values.controlPlane.controllerManager,
          values.controlPlane.scheduler,
          values.controlPlane.konnectivity.server
        ].map(component, {"count": replicas, "of": component})
    - name: pods
      expression: |-
        parts.map(p, {
          "count": p.count,
          "tier": preset(p.of.resourcesPreset),
          "own": has(p.of.resources) ? p.of.resources : {}
        })
    # Newer schemas have no nodeGroups: their pools are KubernetesNodes. With an empty one the chart creates md0.
    - name: groups
      expression: |-
        !has(values.nodeGroups)
          ? []
          : size(values.nodeGroups) == 0
          ? [{"at": "", "of": {"minReplicas": 0, "maxReplicas": 10, "instanceType": "u1.medium"}}]
          : values.nodeGroups.map(name, {"at": "nodeGroups." + name + ".", "of": values.nodeGroups[name]})
    # The autoscaler grows a pool with no write that could be refused, so the larger bound is reserved.
    - name: asked
      expression: |-
        groups.map(g, {
          "at": g.at,
          "of": g.of,
          "nodes": g.of.minReplicas < 0 || g.of.maxReplicas < 0
            ? fail(g.at + "minReplicas or maxReplicas is negative")
            : g.of.minReplicas > g.of.maxReplicas ? g.of.minReplicas : g.of.maxReplicas,
          "given": ["cpu", "memory"].filter(key,
            has(g.of.resources) && g.of.resources != null
              && key in g.of.resources && !(g.of.resources[key] in [null, 0]))
        })
    # A core count may be a string such as "4", "2.0" or "1e1", but has no suffix and no leading zero.
    - name: decimal
      expression: |-
        '^[+]?((0|[1-9][0-9]*)([.][0-9]*)?|[.][0-9]+)([eE][+-]?[0-9]+)?$'
    - name: checked
      expression: |-
        asked.map(g,
          size(g.given) == 1
          ? fail(g.at + "resources needs both cpu and memory, or neither")
          : size(g.given) == 0 || [g.of.resources.cpu].all(cpu,
            (type(cpu) == int || cpu.matches(decimal))
            && double(cpu) >= 1.0 && double(cpu) <= 4294967295.0
            && quantity(cpu).compareTo(quantity(int(double(cpu)))) == 0)
          ? g
          : fail(g.at + 'resources.cpu is "' + string(g.of.resources.cpu)
            + '", not a whole number from 1 to 4294967295'))
    - name: sized
      expression: |-
        checked.filter(g, g.nodes > 0).map(g, {
          "nodes": g.nodes,
          "node": size(g.given) == 2
            ? {"cpu": quantity(g.of.resources.cpu), "memory": sum([g.of.resources.memory])}
            : instanceType(g.of.instanceType),
          "disk": sum([has(g.of.diskSize) && !(g.of.diskSize in [null, 0, ""]) ? g.of.diskSize : "20Gi"])
        })
    # A seventh key would be memory that none of the keys below reserves.
    - name: pools
      expression: |-
        sized.map(p, size(p.node) > 6 ? fail("the instance type has a hugepage size other than 2Mi and 1Gi") : p)
  resources:
    cpu: |-
      sum(pods.map(p, sum([has(p.own.cpu) && p.own.cpu != null ? p.own.cpu : p.tier.cpu]).mul(p.count)))
        .add(sum(pools.map(p, p.node.cpu.mul(p.nodes))))
    dedicated-cpu: sum(pools.map(p, "dedicated-cpu" in p.node, p.node["dedicated-cpu"].mul(p.nodes)))
    memory: |-
      sum(pods.map(p, sum([has(p.own.memory) && p.own.memory != null ? p.own.memory : p.tier.memory]).mul(p.count)))
        .add(sum(pools.map(p, p.node.memory.mul(p.nodes))))
    overcommitted-memory: sum(pools.map(p, "overcommitted-memory" in p.node, p.node["overcommitted-memory"].mul(p.nodes)))
    hugepages-2Mi: sum(pools.map(p, "hugepages-2Mi" in p.node, p.node["hugepages-2Mi"].mul(p.nodes)))
    hugepages-1Gi: sum(pools.map(p, "hugepages-1Gi" in p.node, p.node["hugepages-1Gi"].mul(p.nodes)))
    storage: sum(pools.map(p, p.disk.mul(p.nodes)))
    services.loadbalancers: |-
      has(values.substrate) && values.substrate == "proxmox"
        || values.addons.ingressNginx.enabled && values.addons.ingressNginx.exposeMethod == "LoadBalancer"
        ? 1 : 0
