# A complete resources block, or else the instance type. A halted VM reserves as much as a running one.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: vminstance
spec:
  group: apps.cozystack.io
  kind: VMInstance
  let:
    - name: own
      expression: |-
        has(values.resources) ? values.resources : {}
    - name: given
      expression: |-
        ["cpu", "sockets", "memory"].filter(key, key in own && own[key] != null)
    # A core count may be a string such as "4", "2.0" or "1e1", but has no suffix and no leading zero.
    - name: decimal
      expression: |-
        '^[+]?((0|[1-9][0-9]*)([.][0-9]*)?|[.][0-9]+)([eE][+-]?[0-9]+)?$'
    - name: cores
      expression: |-
        given.filter(key, key != "memory").map(key,
          (type(own[key]) == int || own[key].matches(decimal))
            && double(own[key]) >= 1.0 && double(own[key]) <= 4294967295.0
            && quantity(own[key]).compareTo(quantity(int(double(own[key])))) == 0
          ? int(double(own[key]))
          : fail("resources." + key + ' is "' + string(own[key]) + '", not a whole number from 1 to 4294967295'))
    # A lone cpu or sockets changes nothing in the chart.
    - name: sized
      expression: |-
        "memory" in given && quantity(own.memory).isLessThan(quantity("1M"))
          ? fail("resources.memory is " + string(own.memory) + ", which is below 1M")
          : size(given) == 3
          ? {"cpu": quantity(cores[0]).mul(cores[1]), "memory": quantity(own.memory)}
          : "memory" in given || size(cores) == 2
          ? fail("resources needs all of cpu, sockets and memory, or else use instanceType alone")
          : instanceType(values.instanceType)
    # A seventh key would be memory that none of the keys below reserves.
    - name: vm
      expression: |-
        size(sized) > 6 ? fail("the instance type has a hugepage size other than 2Mi and 1Gi") : sized
  resources:
    cpu: vm.cpu
    dedicated-cpu: |-
      "dedicated-cpu" in vm ? vm["dedicated-cpu"] : 0
    memory: vm.memory
    overcommitted-memory: |-
      "overcommitted-memory" in vm ? vm["overcommitted-memory"] : 0
    hugepages-2Mi: |-
      "hugepages-2Mi" in vm ? vm["hugepages-2Mi"] : 0
    hugepages-1Gi: |-
      "hugepages-1Gi" in vm ? vm["hugepages-1Gi"] : 0
    services.loadbalancers: |-
      values.external ? 1 : 0
