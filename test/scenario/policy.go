package scenario

import "slices"

// limitRanges draws up to two. Only the first has defaults: between two, the cluster chooses at random.
func (d *dice) limitRanges() []*Object {
	if d.paged {
		item := Map{"type": "Pod", pick(d, "min", "max"): Map{hugePages: "64Mi"}}
		return []*Object{d.object("v1", "LimitRange", Map{"spec": Map{"limits": []Map{item}}})}
	}
	var ranges []*Object
	for _, types := range [][]string{{"Container", "Container", "Container", "Pod", "PersistentVolumeClaim"}, {"Pod", "PersistentVolumeClaim"}} {
		if !d.percent(60 - 35*len(ranges)) {
			break
		}
		picked := some(d, 1, 3, types...)
		if slices.Sort(picked); !d.percent(5) {
			picked = slices.Compact(picked)
		}
		var items []Map
		for _, typ := range picked {
			items = append(items, d.limitItem(typ))
		}
		ranges = append(ranges, d.object("v1", "LimitRange", Map{"spec": Map{"limits": items}}))
	}
	return ranges
}

func (d *dice) limitItem(typ string) Map {
	item, names := Map{"type": typ}, some(d, 1, 3, "cpu", "memory", pick(d, "cpu", "memory", "ephemeral-storage"))
	if typ == "PersistentVolumeClaim" {
		names = []string{"storage"}
	}
	for _, name := range names {
		steps := ladder(name)
		if d.percent(35) {
			put(item, "min", name, pick(d, steps[:3]...))
		}
		if d.percent(40) || name == "storage" && d.percent(80) {
			put(item, "max", name, pick(d, steps[8:]...))
		}
		if typ == "Container" && d.percent(50) {
			put(item, "defaultRequest", name, pick(d, steps[2:6]...))
		}
		if typ == "Container" && d.percent(50) {
			put(item, "default", name, pick(d, steps[5:9]...))
		}
		if d.percent(10) {
			put(item, "maxLimitRequestRatio", name, pick[any](d, 1, "2.5", 4, 10, 100))
		}
	}
	if d.percent(15) {
		field := pick(d, "min", "max", "default", "defaultRequest", "maxLimitRequestRatio")
		name := pick(d, names[0], names[0], names[0], gpu, gpu, hugePages, "gpu", "pods")
		put(item, field, name, pick(d, d.amount(name), d.amount(name), d.amount(name), "500m", "1GB"))
	}
	if d.percent(1) {
		item["type"] = "container"
	}
	return item
}

func computeKeys() []string {
	return []string{"pods", "cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"}
}

func claimKeys() []string {
	return []string{
		"requests.storage", "persistentvolumeclaims", "count/persistentvolumeclaims",
		"fast.storageclass.storage.k8s.io/requests.storage", "fast.storageclass.storage.k8s.io/persistentvolumeclaims",
		"slow.storageclass.storage.k8s.io/requests.storage", "slow.storageclass.storage.k8s.io/persistentvolumeclaims",
	}
}

// Keys returns every quota key to which something that this package draws is charged.
func Keys() []string {
	return slices.Concat(computeKeys(), claimKeys(), []string{
		"ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage", hugePages, "requests." + hugePages, "requests." + gpu,
		"services", "services.loadbalancers", "services.nodeports", "configmaps", "secrets", "replicationcontrollers",
		"count/pods", "count/services", "count/secrets", "count/serviceaccounts", "count/limitranges", "count/endpoints",
		"count/endpointslices.discovery.k8s.io", "count/deployments.apps", "count/replicasets.apps", "count/statefulsets.apps",
		"count/daemonsets.apps", "count/controllerrevisions.apps", "count/jobs.batch", "count/cronjobs.batch",
		"count/horizontalpodautoscalers.autoscaling", "count/networkpolicies.networking.k8s.io", "count/roles.rbac.authorization.k8s.io",
		"count/resourceclaims.resource.k8s.io", "count/resourceclaimtemplates.resource.k8s.io",
		"gpu.deviceclass.resource.k8s.io/devices", "nic.deviceclass.resource.k8s.io/devices",
	})
}

func (d *dice) quota() *Object {
	spec, keys := Map{}, some(d, 2, 8, slices.Concat(Keys(), computeKeys(), computeKeys())...)
	if d.percent(55) {
		scopes := some(d, 1, pick(d, 1, 1, 2), "Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass", "PriorityClass", "CrossNamespacePodAffinity")
		keys = some(d, 1, 4, append(computeKeys(), "count/pods", "requests."+gpu, "count/secrets")...)
		if slices.Contains(scopes, "BestEffort") && d.percent(90) {
			keys = []string{"pods"}
		}
		if d.percent(15) {
			scopes, keys = []string{"VolumeAttributesClass"}, some(d, 1, 3, claimKeys()...)
		}
		d.scope(spec, scopes)
	}
	if d.percent(20) {
		keys = append(keys, pick(d,
			"limits."+gpu, gpu, "count/deployments", "count/services.loadbalancers", "count/events", "count/nodes", "requests.kubernetes.io/batteries",
			"storage", "gpu", "limits."+hugePages, "ephemeral-storage", hugePages, "services", "count/a/b", "count/storageclasses.storage.k8s.io", "requests.a..b/c"))
	}
	for _, key := range keys {
		put(spec, "hard", key, d.hard(key))
	}
	return d.object("v1", "ResourceQuota", Map{"spec": spec})
}

func (d *dice) scope(spec Map, scopes []string) {
	var plain []string
	var terms []Map
	for _, scope := range scopes {
		values := map[string][]string{"PriorityClass": {"high", "low"}, "VolumeAttributesClass": {"gold", "silver"}}[scope]
		term := Map{"scopeName": scope, "operator": "Exists"}
		switch {
		case d.percent(4):
			terms = append(terms, with(term, pick(d, Map{"scopeName": "Burstable"}, Map{"operator": "In"}, Map{"operator": "DoesNotExist"}, Map{"values": []string{"high"}})))
		case values != nil && d.percent(60):
			terms = append(terms, with(term, Map{"operator": pick(d, "In", "NotIn"), "values": some(d, 1, 2, values...)}))
		case values != nil && d.percent(40):
			terms = append(terms, with(term, Map{"operator": "DoesNotExist"}))
		case d.percent(50):
			terms = append(terms, term)
		default:
			plain = append(plain, scope)
		}
	}
	if plain != nil {
		spec["scopes"] = plain
	}
	if terms != nil {
		spec["scopeSelector"] = Map{"matchExpressions": terms}
	}
}

// hard draws a limit near what a namespace uses, so that sums fall on both sides of it and on it.
func (d *dice) hard(key string) any {
	if d.percent(2) {
		return pick(d, "-1", "1GB", "1500m", "1500m")
	}
	switch key[max(len(key)-3, 0):] {
	case "cpu":
		return pick[any](d, "500m", 2, "4", 8.5, "20", "100")
	case "ory", "age", "2Mi":
		return pick[any](d, "64Mi", "1Gi", "4G", "10Gi", "30Gi", "1Ti")
	default:
		return pick[any](d, 0, 1, "2", 3, 4, 6, 10, "1k")
	}
}
