# Kinds whose controller creates pods that the manifest does not spell out. One of them leaves its namespace's sums
# incomplete. Flux HelmReleases, Argo CD Applications and kro instances are handled in rego/core/quota/pod_makers.rego.
- fluxcd.controlplane.io/FluxInstance
- kafka.strimzi.io/Kafka
- monitoring.coreos.com/Alertmanager
- monitoring.coreos.com/Prometheus
- monitoring.coreos.com/ThanosRuler
- postgresql.cnpg.io/Cluster
