package manifest

import (
	"maps"
	"slices"
	"sync"
)

// CountedKinds returns, by API group, the kinds that make pods or claims, scale them, or limit them.
func CountedKinds() map[string][]string {
	return map[string][]string{
		"":                {"Pod", "ReplicationController", "PersistentVolumeClaim", "ResourceQuota", "LimitRange"},
		"apps":            {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"},
		"autoscaling":     {"HorizontalPodAutoscaler"},
		"batch":           {"Job", "CronJob"},
		"resource.k8s.io": {"ResourceClaim", "ResourceClaimTemplate"},

		"apps.kruise.io":               {"AdvancedCronJob", "BroadcastJob", "CloneSet", "DaemonSet", "SidecarSet", "StatefulSet", "UnitedDeployment"},
		"apps.openshift.io":            {"DeploymentConfig"},
		"argoproj.io":                  {"Rollout"},
		"elasticsearch.k8s.elastic.co": {"Elasticsearch"},
		"grafana.integreatly.org":      {"Grafana"},
		"helm.toolkit.fluxcd.io":       {"HelmRelease"},
		"jobset.x-k8s.io":              {"JobSet"},
		"kafka.strimzi.io":             {"Kafka", "KafkaConnect", "KafkaNodePool"},
		"keda.sh":                      {"ScaledJob", "ScaledObject"},
		"kibana.k8s.elastic.co":        {"Kibana"},
		"kubeflow.org":                 {"PyTorchJob"},
		"leaderworkerset.x-k8s.io":     {"LeaderWorkerSet"},
		"monitoring.coreos.com":        {"Alertmanager", "Prometheus", "PrometheusAgent", "ThanosRuler"},
		"opentelemetry.io":             {"OpenTelemetryCollector"},
		"postgresql.cnpg.io":           {"Cluster", "Pooler"},
		ClusterQuotaGroup:              {ClusterQuotaKind},
		"rabbitmq.com":                 {"RabbitmqCluster"},
		"ray.io":                       {"RayCluster", "RayService"},
	}
}

var countedKinds = sync.OnceValue(CountedKinds) //nolint:gochecknoglobals // A cache of a constant.

// IsCounted reports whether objects of a kind, in whatever group, change what a namespace reserves or may reserve.
func IsCounted(kind string) bool {
	for kinds := range maps.Values(countedKinds()) {
		if slices.Contains(kinds, kind) {
			return true
		}
	}
	return false
}

// IsCountedType is IsCounted where the group is known. Many projects have a kind named Cluster.
func IsCountedType(group, kind string) bool { return slices.Contains(countedKinds()[group], kind) }
