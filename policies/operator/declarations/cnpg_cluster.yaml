# CloudNativePG v1.30.0
# https://github.com/cloudnative-pg/cloudnative-pg/blob/v1.30.0/pkg/specs/pods.go
# https://github.com/cloudnative-pg/cloudnative-pg/blob/v1.30.0/pkg/reconciler/persistentvolumeclaim/build.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: cnpg-cluster
spec:
  group: postgresql.cnpg.io
  kind: Cluster
  scale: instances
  let:
    - name: instances
      expression: values.?instances.orValue(1)
    - name: hibernated
      expression: metadata.annotations[?"cnpg.io/hibernation"].orValue("") == "on"
    - name: plugins
      expression: values.?plugins.orValue([]).filter(plugin, plugin.?enabled.orValue(true))
    - name: volumes
      expression: |-
        [
          {"name": "pgdata", "storage": values.?storage.orValue({})},
          {"name": "pg-wal", "storage": values.?walStorage.orValue({})}
        ] + values.?tablespaces.orValue([]).map(tablespace,
          {"name": "tbs-" + tablespace.?name.orValue(""), "storage": tablespace.?storage.orValue({})})
    - name: claims
      expression: |-
        volumes.filter(volume, size(volume.storage) > 0).map(volume, {
          "metadata": {"name": volume.name},
          "spec": patch(volume.storage.?pvcTemplate.orValue({}), {
            ?"storageClassName": volume.storage.?storageClass,
            "resources": {"requests": volume.storage.?size.orValue("") == "" ? {} : {"storage": volume.storage.size}}
          })
        })
  workloads:
    - when: "!hibernated"
      replicas: instances
      template: |-
        {
          ?"metadata": values.?inheritedMetadata,
          "spec": {
            "containers": [{"name": "postgres", ?"resources": values.?resources}],
            "volumes": has(values.ephemeralVolumeSource)
              ? [{"name": "scratch-data", "ephemeral": values.ephemeralVolumeSource}] : [],
            ?"nodeSelector": values.?affinity.?nodeSelector,
            "affinity": {?"nodeAffinity": values.?affinity.?nodeAffinity},
            ?"tolerations": values.?affinity.?tolerations,
            ?"priorityClassName": values.?priorityClassName
          }
        }
      claims: claims
      incomplete: 'size(plugins) > 0 ? "its plugins add sidecars of unknown size" : ""'
    - when: hibernated
      replicas: instances
      claims: claims
