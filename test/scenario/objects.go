package scenario

import "fmt"

// FirstNodePort starts the node ports that Services ask for by number.
const FirstNodePort = 20000

func (d *dice) claimFields() Map {
	size := d.amount("storage")
	if d.percent(3) {
		size = pick(d, "0", "5GB", "-1Gi")
	}
	spec := Map{"accessModes": []string{"ReadWriteOnce"}, "resources": Map{"requests": Map{"storage": size}}}
	d.maybe(60, spec, "storageClassName", pick(d, "fast", "fast", "slow", ""))
	d.maybe(30, spec, "volumeAttributesClassName", pick(d, "gold", "silver"))
	fields := Map{"spec": spec}
	if spec["storageClassName"] == nil && d.percent(25) {
		fields["metadata"] = Map{"annotations": Map{"volume.beta.kubernetes.io/storage-class": "fast"}}
	}
	return fields
}

// claimTemplate is apart from claimFields because a PersistentVolumeClaim without access modes may resize one that exists.
func (d *dice) claimTemplate() Map {
	fields := d.claimFields()
	d.maybe(15, fields["spec"].(Map), "accessModes", pick(d,
		nil, []string{}, []string{"RWO"}, []string{"ReadWriteOncePod", "ReadWriteOnce"},
		[]string{"ReadWriteOncePod"}, []string{"ReadWriteMany", "ReadOnlyMany"}))
	return fields
}

func (d *dice) claim() *Object { return d.object("v1", "PersistentVolumeClaim", d.claimFields()) }

func (d *dice) devices() Map {
	option := func() Map {
		return with(Map{"deviceClassName": pick(d, "gpu", "nic")}, pick(d, Map{}, Map{"count": pick(d, 0, 2)}, Map{"count": 3}, Map{"allocationMode": "All"}))
	}
	var requests []Map
	for range 1 + d.IntN(2) {
		requests = append(requests, with(Map{"name": d.name("r")}, pick(d,
			Map{"exactly": option()},
			Map{"firstAvailable": []Map{with(option(), Map{"name": "a"}), with(option(), Map{"name": "b"})}})))
	}
	return Map{"devices": Map{"requests": requests}}
}

func (d *dice) service(mayFixPort bool, nodePort int) *Object {
	var ports []Map
	for i := range 1 + d.IntN(3) {
		ports = append(ports, Map{"name": fmt.Sprint("p", i), "port": 80 + i})
	}
	spec := with(Map{"ports": ports}, pick(d,
		Map{}, Map{"clusterIP": "None"}, Map{"type": "NodePort"}, Map{"type": "LoadBalancer"},
		Map{"type": "LoadBalancer", "allocateLoadBalancerNodePorts": d.percent(25)},
		Map{"type": "ExternalName", "externalName": "example.com"},
	))
	if mayFixPort && (spec["type"] == "NodePort" || spec["type"] == "LoadBalancer") {
		d.maybe(50, ports[0], "nodePort", nodePort)
	}
	d.maybe(75, spec, "selector", pick(d, Map{"tier": "web"}, Map{"tier": "web"}, Map{"tier": "none"}, Map{}))
	return d.object("v1", "Service", Map{"spec": spec})
}

func (d *dice) other() *Object {
	switch d.IntN(9) {
	case 0:
		return d.object("v1", pick(d, "ConfigMap", "Secret", "ServiceAccount"), nil)
	case 1:
		return d.object("v1", pick(d, "ConfigMap", "Secret"), nil)
	case 2:
		return d.object("networking.k8s.io/v1", "NetworkPolicy", Map{"spec": Map{"podSelector": Map{}}})
	case 3:
		return d.object("rbac.authorization.k8s.io/v1", "Role", nil)
	case 4:
		return d.object("resource.k8s.io/v1", "ResourceClaim", Map{"spec": d.devices()})
	default:
		return d.claim()
	}
}
