package update

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	resourcev1beta1 "k8s.io/api/resource/v1beta1"
	resourcev1beta2 "k8s.io/api/resource/v1beta2"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagev1beta1 "k8s.io/api/storage/v1beta1"

	"github.com/manifest-audit/audit/internal/manifest"
)

// newTyped returns a pointer to an empty object of o's kind and version, or nil for a kind of which no field is fixed.
func newTyped(o *manifest.Object) any {
	switch o.APIVersion + " " + o.Kind {
	case "v1 ConfigMap":
		return &corev1.ConfigMap{}
	case "v1 PersistentVolume":
		return &corev1.PersistentVolume{}
	case "v1 PersistentVolumeClaim":
		return &corev1.PersistentVolumeClaim{}
	case "v1 Pod":
		return &corev1.Pod{}
	case "v1 ResourceQuota":
		return &corev1.ResourceQuota{}
	case "v1 Secret":
		return &corev1.Secret{}
	case "v1 Service":
		return &corev1.Service{}
	case "apiextensions.k8s.io/v1 CustomResourceDefinition":
		return &customDefinition{}
	case "apps/v1 DaemonSet":
		return &appsv1.DaemonSet{}
	case "apps/v1 Deployment":
		return &appsv1.Deployment{}
	case "apps/v1 ReplicaSet":
		return &appsv1.ReplicaSet{}
	case "apps/v1 StatefulSet":
		return &appsv1.StatefulSet{}
	case "batch/v1 Job":
		return &batchv1.Job{}
	case "discovery.k8s.io/v1 EndpointSlice":
		return &discoveryv1.EndpointSlice{}
	case "kro.run/v1alpha1 ResourceGraphDefinition":
		return &graphDefinition{}
	case "networking.k8s.io/v1 IngressClass":
		return &networkingv1.IngressClass{}
	case "node.k8s.io/v1 RuntimeClass":
		return &nodev1.RuntimeClass{}
	case "rbac.authorization.k8s.io/v1 ClusterRoleBinding":
		return &rbacv1.ClusterRoleBinding{}
	case "rbac.authorization.k8s.io/v1 RoleBinding":
		return &rbacv1.RoleBinding{}
	case "resource.k8s.io/v1 ResourceClaim":
		return &resourcev1.ResourceClaim{}
	case "resource.k8s.io/v1 ResourceClaimTemplate":
		return &resourcev1.ResourceClaimTemplate{}
	case "resource.k8s.io/v1beta1 ResourceClaimTemplate":
		return &resourcev1beta1.ResourceClaimTemplate{}
	case "resource.k8s.io/v1beta2 ResourceClaimTemplate":
		return &resourcev1beta2.ResourceClaimTemplate{}
	case "scheduling.k8s.io/v1 PriorityClass":
		return &schedulingv1.PriorityClass{}
	case "storage.k8s.io/v1 CSIDriver":
		return &storagev1.CSIDriver{}
	case "storage.k8s.io/v1 StorageClass":
		return &storagev1.StorageClass{}
	case "storage.k8s.io/v1 VolumeAttributesClass":
		return &storagev1.VolumeAttributesClass{}
	case "storage.k8s.io/v1beta1 VolumeAttributesClass":
		return &storagev1beta1.VolumeAttributesClass{}
	}
	return nil
}

// isPartial reports whether a type has only some of its kind's fields.
func isPartial(typed any) bool {
	switch typed.(type) {
	case *customDefinition, *graphDefinition:
		return true
	}
	return false
}

// customDefinition is a CustomResourceDefinition without its schemas, which are large and free to change.
type customDefinition struct {
	Spec struct {
		Scope string `json:"scope"`
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Versions []struct {
			Name    string `json:"name"`
			Storage bool   `json:"storage"`
		} `json:"versions"`
	} `json:"spec"`
}

// graphDefinition is the part of a ResourceGraphDefinition that names its kind.
type graphDefinition struct {
	Spec struct {
		Schema graphKind `json:"schema"`
	} `json:"spec"`
}

type graphKind struct {
	Kind       string `json:"kind"`
	APIVersion string `json:"apiVersion"`
	Group      string `json:"group"`
	Scope      string `json:"scope"`
}
