package manifest

import "slices"

// countedGroups returns the API groups in which a kind makes pods or claims, scales them, or limits them.
func countedGroups(kind string) []string {
	switch kind {
	case "Pod", "ReplicationController", "PersistentVolumeClaim", "ResourceQuota", "LimitRange":
		return []string{""}
	case "Deployment", "ReplicaSet":
		return []string{"apps"}
	case "StatefulSet", "DaemonSet":
		return []string{"apps", "apps.kruise.io"}
	case "Job", "CronJob":
		return []string{"batch"}
	case "HorizontalPodAutoscaler":
		return []string{"autoscaling"}
	case "ResourceClaim":
		return []string{"resource.k8s.io"}
	case "CloneSet", "SidecarSet", "AdvancedCronJob", "BroadcastJob", "UnitedDeployment":
		return []string{"apps.kruise.io"}
	case "Rollout":
		return []string{"argoproj.io"}
	case "ScaledObject", "ScaledJob":
		return []string{"keda.sh"}
	case "HelmRelease":
		return []string{"helm.toolkit.fluxcd.io"}
	case "Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler":
		return []string{"monitoring.coreos.com"}
	case "Cluster", "Pooler":
		return []string{"postgresql.cnpg.io"}
	case "Kafka", "KafkaNodePool", "KafkaConnect":
		return []string{"kafka.strimzi.io"}
	case "Elasticsearch":
		return []string{"elasticsearch.k8s.elastic.co"}
	case "Kibana":
		return []string{"kibana.k8s.elastic.co"}
	case "RabbitmqCluster":
		return []string{"rabbitmq.com"}
	case "OpenTelemetryCollector":
		return []string{"opentelemetry.io"}
	case "Grafana":
		return []string{"grafana.integreatly.org"}
	case "DeploymentConfig":
		return []string{"apps.openshift.io"}
	case "JobSet":
		return []string{"jobset.x-k8s.io"}
	case "LeaderWorkerSet":
		return []string{"leaderworkerset.x-k8s.io"}
	case "RayCluster":
		return []string{"ray.io"}
	case "PyTorchJob":
		return []string{"kubeflow.org"}
	}
	return nil
}

// IsCounted reports whether objects of a kind, in whatever group, change what a namespace reserves or may reserve.
func IsCounted(kind string) bool { return countedGroups(kind) != nil }

// IsCountedType is IsCounted where the group is known. Many projects have a kind named Cluster.
func IsCountedType(group, kind string) bool { return slices.Contains(countedGroups(kind), group) }
