# One pool of worker VMs, each with its disk.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: kubernetesnodes
spec:
  group: apps.cozystack.io
  kind: KubernetesNodes
  let:
    # Nodes on Proxmox take nothing from this cluster.
    - name: groups
      expression: |-
        has(values.substrate) && values.substrate == "proxmox" ? [] : [{"at": "", "of": values}]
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
    cpu: sum(pools.map(p, p.node.cpu.mul(p.nodes)))
    dedicated-cpu: sum(pools.map(p, "dedicated-cpu" in p.node, p.node["dedicated-cpu"].mul(p.nodes)))
    memory: sum(pools.map(p, p.node.memory.mul(p.nodes)))
    overcommitted-memory: sum(pools.map(p, "overcommitted-memory" in p.node, p.node["overcommitted-memory"].mul(p.nodes)))
    hugepages-2Mi: sum(pools.map(p, "hugepages-2Mi" in p.node, p.node["hugepages-2Mi"].mul(p.nodes)))
    hugepages-1Gi: sum(pools.map(p, "hugepages-1Gi" in p.node, p.node["hugepages-1Gi"].mul(p.nodes)))
    storage: sum(pools.map(p, p.disk.mul(p.nodes)))
