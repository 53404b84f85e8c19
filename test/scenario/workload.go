package scenario

import "strings"

// workload draws a workload of any built-in kind, and perhaps its autoscaler.
func (d *dice) workload() []*Object {
	switch kind := pick(d, "Pod", "Pod", "Deployment", "Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "DaemonSet", "Job", "CronJob"); kind {
	case "Pod":
		return []*Object{d.barePod(d.pod("bare", true, true))}
	case "DaemonSet":
		return []*Object{d.daemonSet()}
	case "Job", "CronJob":
		return []*Object{d.job(kind)}
	default:
		return d.replicated(kind)
	}
}

func (d *dice) barePod(template Map, claims []Map) *Object {
	o := d.object("v1", "Pod", template)
	o.Pod, o.Claims = template, claims
	return o
}

func (d *dice) daemonSet() *Object {
	app := d.name("app")
	template, claims := d.pod(app, false, true)
	d.place(template["spec"].(Map))
	spec := Map{"selector": Map{"matchLabels": Map{"app": app}}, "template": template}
	d.maybe(30, spec, "updateStrategy", Map{"rollingUpdate": Map{"maxSurge": pick[any](d, 1, "50%"), "maxUnavailable": 0}})
	d.maybe(20, spec, "updateStrategy", d.anyStrategy("maxSurge", "maxUnavailable"))
	o := d.object("apps/v1", "DaemonSet", Map{"spec": spec})
	o.Pod, o.Claims = template, claims
	return o
}

func (d *dice) job(kind string) *Object {
	template, claims := d.pod("job", true, true)
	spec := Map{"template": template}
	d.maybe(60, spec, "parallelism", pick(d, 0, 1, 2, 2, 3))
	d.maybe(50, spec, "completions", pick(d, 0, 1, 1, 2, 2, 5))
	d.maybe(20, spec, "suspend", d.percent(50))
	d.maybe(20, spec, "activeDeadlineSeconds", 86400)
	idle := spec["parallelism"] == 0 || spec["completions"] == 0 || spec["suspend"] == true
	if kind == "CronJob" {
		spec = Map{"schedule": "@yearly", "jobTemplate": Map{"spec": spec}}
		d.maybe(50, spec, "concurrencyPolicy", pick(d, "Allow", "Forbid", "Replace"))
		d.maybe(20, spec, "suspend", d.percent(50))
		if d.percent(70) {
			spec["successfulJobsHistoryLimit"] = 0
			spec["failedJobsHistoryLimit"] = 0
		}
	}
	name := d.name("job")
	if d.percent(8) {
		longest := map[string]int{"Job": 63, "CronJob": 52}[kind]
		name += strings.Repeat("x", longest+d.IntN(2)-len(name))
	}
	o := New("batch/v1", kind, d.namespace, name, Map{"spec": spec})
	o.Pod, o.Claims, o.Idle = template, claims, idle || spec["suspend"] == true
	return o
}

func (d *dice) replicated(kind string) []*Object {
	// Claims outlive the pods that an autoscaler takes away, and that history is not something manifests show.
	app, shrinks := d.name("app"), d.percent(10)
	template, claims := d.pod(app, false, !shrinks)
	apiVersion, spec := "apps/v1", Map{"selector": Map{"matchLabels": Map{"app": app}}, "template": template}
	replicas := pick(d, 0, 1, 1, 1, 2, 2, 3)
	if replicas != 1 || d.percent(50) {
		spec["replicas"] = replicas
	}
	if d.percent(2) {
		spec["replicas"] = pick[any](d, -1, "3", 1.5)
	}
	switch kind {
	case "ReplicationController":
		apiVersion, spec["selector"] = "v1", Map{"app": app}
	case "Deployment":
		d.maybe(60, spec, "strategy", d.strategy())
	case "StatefulSet":
		// Nothing makes the pods ready here, so they must not wait for each other.
		spec["podManagementPolicy"] = "Parallel"
		d.maybe(20, spec, "ordinals", Map{"start": 2})
		d.maybe(15, spec, "updateStrategy", d.anyStrategy("maxUnavailable"))
		var templates []Map
		for i := pick(d, 0, 1, 1, 2); i > 0 && !shrinks; i-- {
			claim := d.claimTemplate()
			name := d.name("data")
			if len(claims) > 0 && d.percent(50) {
				// The template takes the place of the pod's ephemeral volume, which only a probe of the pod would show.
				put(claims[0], "spec", "accessModes", []string{"ReadWriteOnce"})
				name, claims = "scratch", nil
			}
			put(claim, "metadata", "name", name)
			templates = append(templates, claim)
		}
		spec["volumeClaimTemplates"], claims = templates, append(claims, templates...)
	}
	o := d.object(apiVersion, kind, Map{"spec": spec})
	o.Pod, o.Claims, o.Idle = template, claims, replicas == 0
	if shrinks {
		return []*Object{o, d.autoscaler(o, 1)}
	}
	if d.percent(20) {
		return []*Object{o, d.autoscaler(o, max(replicas, 1)+d.IntN(3))}
	}
	return []*Object{o}
}

func (d *dice) strategy() Map {
	if d.percent(20) {
		return Map{"type": "Recreate"}
	}
	if d.percent(20) {
		// None of these that is valid lets an old pod go, so that a rollout can be held at its peak.
		return pick(d,
			Map{"type": "Recreate", "rollingUpdate": Map{}}, Map{"type": "OnDelete"}, Map{"type": ""},
			Map{"rollingUpdate": Map{"maxSurge": pick[any](d, 0, "0%"), "maxUnavailable": pick[any](d, 0, "0%")}},
			Map{"rollingUpdate": Map{"maxUnavailable": "101%"}}, Map{"rollingUpdate": Map{"maxSurge": "200%"}})
	}
	rolling := Map{}
	d.maybe(70, rolling, "maxSurge", pick[any](d, 1, 2, 5, "10%", "50%", "100%"))
	d.maybe(50, rolling, "maxUnavailable", pick[any](d, 0, "0%", "10%"))
	return Map{"rollingUpdate": rolling}
}

// anyStrategy draws an updateStrategy with those bounds, without regard to the values that its kind takes.
func (d *dice) anyStrategy(bounds ...string) Map {
	strategy, rolling := Map{}, Map{}
	d.maybe(60, strategy, "type", pick(d, "RollingUpdate", "OnDelete", "OnDelete", "Recreate", ""))
	for _, bound := range bounds {
		d.maybe(60, rolling, bound, pick[any](d, 0, "0%", 1, "100%", "101%"))
	}
	d.maybe(70, strategy, "rollingUpdate", rolling)
	return strategy
}

func (d *dice) autoscaler(target *Object, most int) *Object {
	ref := Map{"apiVersion": target.APIVersion, "kind": target.Kind, "name": target.Name}
	d.maybe(20, ref, "kind", strings.ToLower(target.Kind))
	d.maybe(15, ref, "apiVersion", pick[any](d, nil, "", "v1"))
	d.maybe(3, ref, "kind", nil)
	spec := Map{"maxReplicas": most, "scaleTargetRef": ref}
	d.maybe(60, spec, "minReplicas", 1+d.IntN(most))
	if d.percent(5) {
		spec["minReplicas"] = pick(d, 0, most+1)
	}
	o := d.object("autoscaling/v2", "HorizontalPodAutoscaler", Map{"spec": spec})
	o.Target = target
	return o
}
