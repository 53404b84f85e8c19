# prometheus-operator v0.93.0
# https://github.com/prometheus-operator/prometheus-operator/blob/v0.93.0/pkg/thanos/statefulset.go
# https://github.com/prometheus-operator/prometheus-operator/blob/v0.93.0/cmd/operator/main.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: thanos-ruler
  annotations:
    audit.k8s.local/assumed-help: >-
      Add the Deployment of prometheus-operator to the inputs, and only one: its arguments size the config
      reloaders.
spec:
  group: monitoring.coreos.com
  kind: ThanosRuler
  let:
    # The arguments of each prometheus-operator among the inputs. A malformed Deployment is passed over.
    - name: operators
      expression: |-
        lookup("apps/Deployment")
          .map(d, type(d.?spec.orValue(null)) == map && type(d.spec.?template.orValue(null)) == map
              && type(d.spec.template.?spec.orValue(null)) == map
              && type(d.spec.template.spec.?containers.orValue(null)) == list,
            d.spec.template.spec.containers
              .filter(c, type(c) == map && type(c.?args.orValue(null)) == list
                && c.args.exists(arg, type(arg) == string && arg.startsWith("--prometheus-config-reloader")))
              .map(c, c.args))
          .flatten()
    - name: commandLine
      expression: 'size(operators) == 1 ? operators[0].filter(arg, type(arg) == string).join(" ") : ""'
    - name: defaultFlags
      expression: '{"cpu-request": "10m", "cpu-limit": "10m", "memory-request": "50Mi", "memory-limit": "50Mi"}'
    - name: flags
      expression: |-
        defaultFlags.transformMap(flag, value,
          commandLine.findAll("--config-reloader-" + flag + "[= ][^ ]+")
            .map(arg, arg.replace(" ", "=").split("=")[1]).last().orValue(value))
    - name: flagsKnown
      expression: size(operators) == 1 && flags.all(flag, value, isQuantity(value))
    # A flag of 0 unsets its value.
    - name: reloaderConfig
      expression: |-
        (flagsKnown ? flags : defaultFlags).transformMap(flag, value, quantity(value) != quantity("0"), value)
    - name: reloaderResources
      expression: |-
        {
          "requests": {?"cpu": reloaderConfig[?"cpu-request"], ?"memory": reloaderConfig[?"memory-request"]},
          "limits": {?"cpu": reloaderConfig[?"cpu-limit"], ?"memory": reloaderConfig[?"memory-limit"]}
        }
    - name: prefixedName
      expression: '"thanos-ruler-" + metadata.name'
    - name: storage
      expression: values.?storage.orValue({})
    - name: volumeName
      expression: prefixedName + "-data"
    - name: storageVolumes
      expression: |-
        has(storage.ephemeral) && !has(storage.emptyDir) ? [{"name": volumeName, "ephemeral": storage.ephemeral}] : []
    # The operator sets this request even above a smaller limit.
    - name: resources
      expression: 'patch({"requests": {"memory": "200Mi"}}, values.?resources.orValue({}))'
    - name: operatorContainers
      expression: |-
        [
          {"name": "thanos-ruler", "resources": resources},
          {"name": "config-reloader", "resources": reloaderResources}
        ]
    - name: containers
      expression: values.?containers.orValue([])
    - name: initContainers
      expression: values.?initContainers.orValue([])
  workloads:
    - name: prefixedName
      replicas: values.?replicas.orValue(1)
      template: |-
        {
          ?"metadata": values.?podMetadata,
          "spec": {
            "containers": patch(operatorContainers, containers),
            "initContainers": initContainers,
            "volumes": storageVolumes + values.?volumes.orValue([]),
            ?"nodeSelector": values.?nodeSelector,
            ?"affinity": values.?affinity,
            ?"tolerations": values.?tolerations,
            ?"priorityClassName": values.?priorityClassName
          }
        }
      claims: |-
        has(storage.emptyDir) || has(storage.ephemeral) || !storage.?volumeClaimTemplate.?spec.hasValue() ? []
          : [patch({"metadata": {"name": volumeName}}, storage.volumeClaimTemplate)]
      assumed: 'flagsKnown ? [] : ["config-reloader"]'
      incomplete: |-
        (containers + initContainers).all(container, has(container.name)) ? "" : "one of its containers has no name"
