// Package pod applies Kubernetes' own formulas to what a pod costs.
package pod

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// Resources are requests and limits.
type Resources struct {
	Requests corev1.ResourceList `json:"requests"`
	Limits   corev1.ResourceList `json:"limits"`
}

// Container is as much of a container as its cost depends on.
type Container struct {
	// Role is app, init, or sidecar for an init container that keeps running.
	Role string `json:"role"`
	Resources
}

// Cost returns a pod's requests and limits. The order of the init containers and sidecars matters. The result may
// share memory with the arguments.
func Cost(containers []Container, podLevel Resources, overhead corev1.ResourceList) Resources {
	var pod corev1.Pod
	pod.Spec.Overhead = overhead
	if len(podLevel.Requests)+len(podLevel.Limits) > 0 {
		pod.Spec.Resources = &corev1.ResourceRequirements{Requests: podLevel.Requests.DeepCopy(), Limits: podLevel.Limits.DeepCopy()}
	}
	pod.Spec.Containers = make([]corev1.Container, 0, len(containers))
	for _, c := range containers {
		container := corev1.Container{Resources: corev1.ResourceRequirements{Requests: c.Requests, Limits: c.Limits}}
		if c.Role == "sidecar" {
			container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		if c.Role == "app" {
			pod.Spec.Containers = append(pod.Spec.Containers, container)
		} else {
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, container)
		}
	}
	var options resourcehelper.PodResourcesOptions
	return Resources{Requests: resourcehelper.PodRequests(&pod, options), Limits: resourcehelper.PodLimits(&pod, options)}
}
