package differential

import (
	"errors"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/test/scenario"
)

// state has the fields by which objects of any kind show that their controller is done. Nothing here asks audit what
// to expect, so a sum that is right only in passing cannot count.
type state struct {
	Metadata struct {
		Name       string
		Generation int
	}
	Spec struct {
		Replicas int
		Volumes  []struct {
			Name      string
			Ephemeral any
		}
		ResourceClaims []any
	}
	Status struct {
		ObservedGeneration, Replicas, UpdatedReplicas  int
		DesiredNumberScheduled, CurrentNumberScheduled int
		StartTime                                      string
		Conditions                                     []condition
		ResourceClaimStatuses                          []any
		Hard, Used                                     map[string]string
	}
}

type condition struct{ Type, Status string }

type list struct{ Items []state }

// settle waits until the controllers have made all that they will make for the objects.
func (t *trial) settle(objects []*scenario.Object) error {
	// Backwards, so that an autoscaler has acted before its target is looked at.
	for _, o := range slices.Backward(objects) {
		if err := t.await(o.String(), func() bool { return t.settled(o) }); err != nil {
			return err
		}
	}
	return t.await("the claims of pods", t.podsHaveClaims)
}

func (t *trial) settled(o *scenario.Object) bool {
	var s state
	switch o.Kind {
	case "Deployment", "ReplicaSet", "ReplicationController", "StatefulSet":
		return t.get(address(o), &s) && s.Status.ObservedGeneration == s.Metadata.Generation && s.Status.Replicas == s.Spec.Replicas
	case "DaemonSet":
		return t.get(address(o), &s) && s.Status.ObservedGeneration > 0 && s.Status.CurrentNumberScheduled == s.Status.DesiredNumberScheduled
	case "Job":
		return t.get(address(o), &s) && (s.Status.StartTime != "" || len(s.Status.Conditions) > 0)
	case "HorizontalPodAutoscaler":
		return t.get(address(o), &s) && slices.Contains(s.Status.Conditions, condition{"AbleToScale", "True"})
	case "Service":
		spec := o.Fields["spec"].(scenario.Map)
		if selector, _ := spec["selector"].(scenario.Map); len(selector) == 0 || spec["type"] == "ExternalName" {
			return true
		}
		var found list
		query := fmt.Sprintf("/apis/discovery.k8s.io/v1/namespaces/%s/endpointslices?labelSelector=kubernetes.io/service-name=%s", o.Namespace, o.Name)
		return t.exists(t.core("endpoints/"+o.Name)) && t.get(query, &found) && len(found.Items) > 0
	default:
		return true
	}
}

func (t *trial) podsHaveClaims() bool {
	var pods list
	return t.get(t.core("pods"), &pods) && !slices.ContainsFunc(pods.Items, func(pod state) bool {
		for _, volume := range pod.Spec.Volumes {
			if volume.Ephemeral != nil && !t.exists(t.core("persistentvolumeclaims/"+pod.Metadata.Name+"-"+volume.Name)) {
				return true
			}
		}
		return len(pod.Status.ResourceClaimStatuses) < len(pod.Spec.ResourceClaims)
	})
}

func (t *trial) core(path string) string { return "/api/v1/namespaces/" + t.Name + "/" + path }

// scaleUp takes the namespace to its ceiling: autoscalers at their maximum, and one run of each CronJob.
func (t *trial) scaleUp(objects []*scenario.Object) error {
	var errs []error
	var jobs []*scenario.Object
	for _, o := range objects {
		spec, _ := o.Fields["spec"].(scenario.Map)
		switch {
		case o.Kind == "CronJob" && spec["suspend"] != true:
			job := scenario.New("batch/v1", "Job", o.Namespace, o.Name+"-run", spec["jobTemplate"].(scenario.Map))
			jobs, errs = append(jobs, job), append(errs, t.create(job))
		case o.Target != nil:
			// There are no metrics to drive it, so its minimum is raised. A new one has no status from before that.
			raised := scenario.Map{"minReplicas": spec["maxReplicas"], "maxReplicas": spec["maxReplicas"], "scaleTargetRef": spec["scaleTargetRef"]}
			errs = append(errs, t.remove(o), t.create(scenario.New(o.APIVersion, o.Kind, o.Namespace, o.Name, scenario.Map{"spec": raised})))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return t.settle(slices.Concat(objects, jobs))
}

// rollOut changes the template of each Deployment. No pod ever becomes ready, so each stops with its surge in place.
func (t *trial) rollOut(objects []*scenario.Object) error {
	for _, o := range objects {
		if !surges(o) {
			continue
		}
		changed := scenario.Map{"template": scenario.Map{"metadata": scenario.Map{"annotations": scenario.Map{"release": "next"}}}}
		if err := t.patch(o, changed); err != nil {
			return err
		}
		err := t.await("the surge of "+o.String(), func() bool {
			var s state
			var sets list
			query := fmt.Sprintf("/apis/apps/v1/namespaces/%s/replicasets?labelSelector=app=%s", o.Namespace, appLabel(o))
			return t.get(address(o), &s) && s.Status.ObservedGeneration == s.Metadata.Generation && t.get(query, &sets) && len(sets.Items) == 2 &&
				!slices.ContainsFunc(sets.Items, func(set state) bool { return set.Status.Replicas != set.Spec.Replicas })
		})
		if err != nil {
			return err
		}
	}
	return t.await("the claims of pods", t.podsHaveClaims)
}

func surges(o *scenario.Object) bool {
	if o.Kind != "Deployment" || o.Idle {
		return false
	}
	strategy, _ := o.Fields["spec"].(scenario.Map)["strategy"].(scenario.Map)
	return strategy["type"] != "Recreate"
}

func appLabel(o *scenario.Object) any {
	return o.Pod["metadata"].(scenario.Map)["labels"].(scenario.Map)["app"]
}
