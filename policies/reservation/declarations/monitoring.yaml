# Only the volumes, each once, although the chart keeps two copies.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: monitoring
spec:
  group: apps.cozystack.io
  kind: Monitoring
  resources:
    storage: |-
      sum(
        values.metricsStorages.map(s, s.storage)
          + values.logsStorages.map(s, s.storage)
          + [values.alerta.storage, values.grafana.db.size]
      )
