# RabbitMQ cluster-operator v2.22.3
# https://github.com/rabbitmq/cluster-operator/blob/v2.22.3/internal/resource/statefulset.go
# https://github.com/rabbitmq/cluster-operator/blob/v2.22.3/api/v1beta1/rabbitmqcluster_types.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: rabbitmq-cluster
spec:
  group: rabbitmq.com
  kind: RabbitmqCluster
  let:
    - name: override
      expression: values.?override.?statefulSet.?spec.orValue({})
    - name: vault
      expression: values.?secretBackend.?vault
    - name: rabbitmq
      expression: |-
        {
          "name": "rabbitmq",
          "resources": values.?resources.orValue(
            {"requests": {"cpu": "1", "memory": "2Gi"}, "limits": {"cpu": "2", "memory": "2Gi"}})
        }
    - name: setupContainer
      expression: |-
        {
          "name": "setup-container",
          "resources": {"requests": {"cpu": "20m", "memory": "64Mi"}, "limits": {"cpu": "20m", "memory": "64Mi"}}
        }
    - name: credentialUpdater
      expression: |-
        {
          "name": "default-user-credential-updater",
          "resources": {"requests": {"cpu": "10m", "memory": "512Ki"}, "limits": {"cpu": "500m", "memory": "128Mi"}}
        }
    # An empty image, unlike an omitted one, switches the updater off.
    - name: updatesCredentials
      expression: vault.?defaultUserPath.orValue("") != "" && vault.?defaultUserUpdaterImage.orValue("default") != ""
    - name: vaultAnnotations
      expression: |-
        !vault.hasValue() ? {} : patch(
          {"vault.hashicorp.com/agent-inject": "true", "vault.hashicorp.com/agent-init-first": "true"},
          vault.?annotations.orValue({}))
    - name: podTemplate
      expression: |-
        {
          "metadata": {"annotations": vaultAnnotations},
          "spec": {
            "containers": updatesCredentials ? [rabbitmq, credentialUpdater] : [rabbitmq],
            "initContainers": [setupContainer],
            ?"affinity": values.?affinity,
            ?"tolerations": values.?tolerations
          }
        }
    - name: storage
      expression: values.?persistence.?storage.orValue("10Gi")
    - name: persistence
      expression: |-
        {
          "metadata": {"name": "persistence"},
          "spec": {
            ?"storageClassName": values.?persistence.?storageClassName,
            "resources": {"requests": {"storage": storage}}
          }
        }
  workloads:
    - name: metadata.name + "-server"
      replicas: override.?replicas.or(values.?replicas).orValue(1)
      # The operator ignores hostNetwork in an override.
      template: 'patch(patch(podTemplate, override.?template.orValue({})), {"spec": {"hostNetwork": null}})'
      claims: |-
        isQuantity(string(storage)) && quantity(string(storage)) == quantity("0") ? []
          : size(override.?volumeClaimTemplates.orValue([])) > 0 ? override.volumeClaimTemplates
          : [persistence]
      incomplete: |-
        (override.?template.?spec.?containers.orValue([]) + override.?template.?spec.?initContainers.orValue([]))
          .all(container, has(container.name)) ? "" : "one of its containers has no name"
