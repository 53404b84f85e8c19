package scenario

const (
	gpu       = "example.com/gpu"
	hugePages = "hugepages-2Mi"
)

// ladder returns amounts of a resource in rising order, in every notation.
func ladder(resource string) []any {
	switch resource {
	case "cpu":
		return []any{"100u", "10m", "50m", 0.1, "250m", "333333u", "0.5", 1, 1.25, "2e0", "3"}
	case "memory", "ephemeral-storage":
		return []any{"1500m", "16Mi", "64M", "64Mi", "0.1Gi", "129e6", 268435456, "512Mi", "1G", "1.5Gi", "4Gi"}
	case "storage":
		return []any{"1500m", "100M", "0.1Gi", "500Mi", "1G", "1Gi", 2147483648, "2.5Gi", "5.1Gi", "1e10", "20Gi"}
	case hugePages:
		return []any{"2Mi", "4Mi", "64Mi"}
	default:
		return []any{1, "2", 4}
	}
}

func (d *dice) amount(resource string) any { return pick(d, ladder(resource)...) }

// pair returns two amounts, of which the first is seldom the larger.
func (d *dice) pair(resource string) (low, high any) {
	steps := ladder(resource)
	i, j := d.IntN(len(steps)), d.IntN(len(steps))
	if i > j && !d.percent(2) {
		i, j = j, i
	}
	return steps[i], steps[j]
}

func (d *dice) resources() Map {
	r := Map{}
	if !d.tidy && d.percent(25) {
		return r
	}
	for _, name := range []string{"cpu", "memory", "ephemeral-storage"} {
		if name == "ephemeral-storage" && d.percent(80) {
			continue
		}
		low, high := d.pair(name)
		if d.percent(4) {
			low, high = 0, pick(d, high, "0")
		}
		if d.percent(65) {
			put(r, "requests", name, low)
		}
		if d.tidy || d.percent(55) {
			put(r, "limits", name, high)
		}
	}
	for _, name := range []string{gpu, hugePages} {
		if amount := d.amount(name); d.percent(6) {
			put(r, "limits", name, amount)
			if d.percent(50) {
				put(r, "requests", name, amount)
			}
		}
	}
	if d.percent(4) {
		fault := pick(d, [][2]any{
			{gpu, 1}, {gpu, "500m"}, {hugePages, "2Mi"}, {hugePages, "3Mi"}, {"hugepages-big", "2Mi"}, {"gpu", 1}, {"storage", "1Gi"},
			{"memory", "1GB"}, {"cpu", "-1"}, {"example.com/a/b", 1}, {"requests.example.com/gpu", 1}, {"kubernetes.io/batteries", "500m"},
		}...)
		put(r, pick(d, "requests", "limits"), fault[0].(string), fault[1])
	}
	return r
}

func (d *dice) container() Map {
	c := Map{"name": d.name("c"), "image": "example.com/app", "resources": d.resources()}
	d.maybe(1, c, "image", pick[any](d, nil, ""))
	return c
}

func (d *dice) podLevel() Map {
	r := Map{}
	for _, name := range some(d, 1, 2, "cpu", "memory") {
		top := map[string][]any{"cpu": {0, 1, "4", "8", "12"}, "memory": {"0", "1Gi", "6Gi", "12Gi", "16Gi"}}[name]
		i := d.IntN(len(top))
		if d.percent(50) {
			put(r, "requests", name, top[i])
		}
		if d.percent(70) {
			put(r, "limits", name, pick(d, top[max(i-1, 1):]...))
		}
	}
	if d.percent(35) {
		put(r, pick(d, "requests", "limits", "limits"), pick(d, hugePages, hugePages, hugePages, "ephemeral-storage"), pick(d, "4Mi", "128Mi"))
	}
	return r
}

// pod draws a template and the claims that it implies. Only a pod that runs to its end may have a deadline.
func (d *dice) pod(app string, ends, withClaims bool) (template Map, claims []Map) {
	podLevelSet := d.percent(15)
	var containers, inits []Map
	for range pick(d, 1, 1, 2, 3) {
		containers = append(containers, d.container())
	}
	for range pick(d, 0, 0, 0, 1, 2, 3) {
		c := d.container()
		d.maybe(45, c, "restartPolicy", "Always")
		inits = append(inits, c)
	}
	spec := Map{"containers": containers, "initContainers": inits}
	if podLevelSet {
		spec["resources"] = d.podLevel()
	}
	if d.paged && d.percent(70) {
		containers[0]["resources"] = Map{"limits": Map{"memory": "64Mi", hugePages: d.amount(hugePages)}}
		spec["resources"] = Map{"limits": Map{"memory": "32Gi", hugePages: pick(d, "64Mi", "128Mi")}}
	}
	d.maybe(20, spec, "runtimeClassName", pick(d, "sandbox", "sandbox", "light", "plain"))
	d.maybe(30, spec, "priorityClassName", pick(d, "high", "low"))
	if ends {
		spec["restartPolicy"] = "Never"
		d.maybe(40, spec, "activeDeadlineSeconds", 86400)
	}
	if d.percent(15) {
		put(spec, "affinity", pick(d, "podAffinity", "podAntiAffinity"), d.podAffinity())
	}
	if withClaims && d.percent(12) {
		claims = append(claims, d.claimTemplate())
		spec["volumes"] = []Map{
			{"name": "scratch", "ephemeral": Map{"volumeClaimTemplate": claims[0]}},
			{"name": "tmp", "emptyDir": Map{"sizeLimit": "1Gi"}},
		}
	}
	if withClaims && d.percent(6) {
		spec["resourceClaims"] = []Map{{"name": "device", "resourceClaimTemplateName": "devices"}}
	}
	labels := Map{"app": app, "tier": pick(d, "web", "batch")}
	return Map{"metadata": Map{"labels": labels}, "spec": spec}, claims
}

func (d *dice) podAffinity() Map {
	term := with(Map{"topologyKey": "zone", "labelSelector": Map{"matchLabels": Map{"app": "other"}}},
		pick(d, Map{}, Map{"namespaces": []string{"elsewhere"}}, Map{"namespaces": []string{}}, Map{"namespaceSelector": Map{}}))
	return pick(d,
		Map{"requiredDuringSchedulingIgnoredDuringExecution": []Map{term}},
		Map{"preferredDuringSchedulingIgnoredDuringExecution": []Map{{"weight": 1, "podAffinityTerm": term}}})
}

// place narrows and widens the nodes on which a DaemonSet runs.
func (d *dice) place(spec Map) {
	d.maybe(25, spec, "nodeSelector", pick(d, Map{"zone": "a"}, Map{"disk": "ssd"}, Map{"zone": "none"}))
	d.maybe(20, spec, "hostNetwork", true)
	d.maybe(50, spec, "tolerations", some(d, 1, 2,
		Map{"operator": "Exists"},
		Map{"operator": "Exists", "effect": "NoSchedule"},
		Map{"key": "dedicated", "operator": "Exists"},
		Map{"key": "dedicated", "value": pick(d, "batch", "web"), "effect": "NoExecute"},
	))
	if d.percent(30) {
		terms := some(d, 1, 2,
			Map{"matchExpressions": []Map{{"key": "zone", "operator": pick(d, "In", "NotIn"), "values": []string{"b"}}}},
			Map{"matchExpressions": []Map{{"key": "disk", "operator": pick(d, "Exists", "DoesNotExist")}}},
			Map{"matchFields": []Map{{"key": "metadata.name", "operator": "In", "values": []string{"node-1"}}}},
		)
		put(spec, "affinity", "nodeAffinity", Map{"requiredDuringSchedulingIgnoredDuringExecution": Map{"nodeSelectorTerms": terms}})
	}
}
