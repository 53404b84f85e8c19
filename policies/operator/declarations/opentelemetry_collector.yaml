# OpenTelemetry Operator v0.158.0
# https://github.com/open-telemetry/opentelemetry-operator/blob/v0.158.0/internal/manifests/collector/deployment.go
# https://github.com/open-telemetry/opentelemetry-operator/blob/v0.158.0/internal/manifests/targetallocator/deployment.go
# https://github.com/open-telemetry/opentelemetry-operator/blob/v0.158.0/internal/webhook/collector_conversion.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: opentelemetry-collector
spec:
  group: opentelemetry.io
  kind: OpenTelemetryCollector
  scale: replicas
  let:
    - name: mode
      expression: 'values.?mode.orValue("") == "" ? "deployment" : values.mode'
    # v1alpha1 has the autoscaler's bounds beside replicas too, and calls a DaemonSet's strategy updateStrategy.
    - name: replicas
      expression: '[values.?replicas.orValue(1), values.?autoscaler.?minReplicas.or(values.?minReplicas).orValue(0)].max()'
    - name: maxReplicas
      expression: values.?autoscaler.?maxReplicas.or(values.?maxReplicas).orValue(replicas)
    - name: strategy
      expression: |-
        (mode == "daemonset" ? values.?daemonSetUpdateStrategy.or(values.?updateStrategy) : values.?deploymentUpdateStrategy)
          .orValue({})
    - name: rolling
      expression: '!(strategy.?type.orValue("") in ["Recreate", "OnDelete"])'
    - name: podAnnotations
      expression: values.?podAnnotations.orValue({})
    - name: collector
      expression: |-
        {
          "metadata": {"labels": metadata.labels, "annotations": patch(metadata.annotations, podAnnotations)},
          "spec": {
            "containers": [{"name": "otc-container", ?"resources": values.?resources}]
              + values.?additionalContainers.orValue([]),
            ?"initContainers": values.?initContainers,
            ?"volumes": values.?volumes,
            ?"nodeSelector": values.?nodeSelector,
            ?"affinity": values.?affinity,
            ?"tolerations": values.?tolerations,
            ?"priorityClassName": values.?priorityClassName,
            ?"hostNetwork": values.?hostNetwork
          }
        }
    - name: targetAllocator
      expression: values.?targetAllocator.orValue({})
  # In the mode sidecar, the collector is injected into other pods and has none of its own.
  workloads:
    - when: mode == "deployment"
      name: metadata.name + "-collector"
      replicas: replicas
      maxReplicas: maxReplicas
      surge: 'rolling && maxReplicas > 0 ? strategy.?rollingUpdate.?maxSurge.orValue("25%") : 0'
      unavailable: 'rolling ? strategy.?rollingUpdate.?maxUnavailable.orValue("25%") : 1'
      template: collector
    - when: mode == "statefulset"
      name: metadata.name + "-collector"
      replicas: replicas
      maxReplicas: maxReplicas
      template: collector
      claims: values.?volumeClaimTemplates.orValue([])
    - when: mode == "daemonset"
      name: metadata.name + "-collector"
      perNode: "true"
      surge: 'rolling ? strategy.?rollingUpdate.?maxSurge.orValue(0) : 0'
      unavailable: 'rolling ? strategy.?rollingUpdate.?maxUnavailable.orValue(1) : 1'
      template: collector
    - when: '!(mode in ["deployment", "statefulset", "daemonset", "sidecar"])'
      incomplete: '"its mode is none of deployment, statefulset, daemonset and sidecar"'
    - when: mode != "sidecar" && targetAllocator.?enabled.orValue(false)
      name: metadata.name + "-targetallocator"
      replicas: targetAllocator.?replicas.orValue(1)
      surge: '"25%"'
      unavailable: '"25%"'
      # Here the instance's annotations win over podAnnotations.
      template: |-
        {
          "metadata": {"labels": metadata.labels, "annotations": patch(podAnnotations, metadata.annotations)},
          "spec": {
            "containers": [{"name": "ta-container", ?"resources": targetAllocator.?resources}],
            ?"nodeSelector": targetAllocator.?nodeSelector,
            ?"affinity": targetAllocator.?affinity,
            ?"tolerations": targetAllocator.?tolerations
          }
        }
