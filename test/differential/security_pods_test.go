package differential

import (
	"fmt"
	"math/rand/v2"

	"github.com/manifest-audit/audit/test/scenario"
)

// podDice draws pods for the Pod Security Standards. Nearly all are valid, so that admission gets to see them.
type podDice struct {
	*rand.Rand
	// daring is the share, in percent, of the settings that some level forbids.
	daring int
	// hardened pods set most of what the level restricted demands.
	hardened bool
}

func (d *podDice) percent(n int) bool { return d.IntN(100) < n }

func (d *podDice) any(choices ...any) any { return choices[d.IntN(len(choices))] }

// dare sets a field to one of the values, now and then.
func (d *podDice) dare(m scenario.Map, key string, values ...any) {
	if d.percent(d.daring) {
		m[key] = d.any(values...)
	}
}

func (d *podDice) harden(m scenario.Map, key string, value any) {
	if d.hardened && d.percent(92) {
		m[key] = value
	}
}

func (d *podDice) template() scenario.Map {
	d.daring, d.hardened = d.any(0, 2, 2, 5, 15).(int), d.percent(65)
	spec, annotations := scenario.Map{"volumes": d.volumes()}, scenario.Map{}
	userNamespace := d.percent(15)
	if userNamespace {
		spec["hostUsers"] = false
	} else {
		for _, key := range []string{"hostNetwork", "hostNetwork", "hostPID", "hostIPC"} {
			d.dare(spec, key, true, true, false)
		}
	}
	context := d.sharedContext()
	d.harden(context, "runAsNonRoot", true)
	if context["seccompProfile"] == nil {
		d.harden(context, "seccompProfile", scenario.Map{"type": "RuntimeDefault"})
	}
	d.dare(context, "runAsNonRoot", false)
	if spec["hostNetwork"] != true && d.percent(3*d.daring) {
		context["sysctls"] = []any{scenario.Map{"value": "1", "name": d.any("net.ipv4.tcp_syncookies", "net.ipv4.ip_local_reserved_ports",
			"net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_rmem", "net.ipv4.tcp_notsent_lowat", "net.core.somaxconn")}}
	}
	if spec["hostNetwork"] == true && d.percent(30) {
		context["windowsOptions"] = scenario.Map{"hostProcess": true}
	}
	spec["securityContext"] = context

	number := 0
	for _, list := range []string{"initContainers", "containers"} {
		count := d.IntN(2)
		if list == "containers" {
			count++
		}
		var containers []any
		for range count {
			number++
			c := d.container(number, list == "initContainers", userNamespace, spec["hostNetwork"] == true)
			// An annotation must agree with the field.
			if own := c["securityContext"].(scenario.Map); own["appArmorProfile"] == nil && context["appArmorProfile"] == nil {
				d.dare(annotations, fmt.Sprint("container.apparmor.security.beta.kubernetes.io/", c["name"]), "unconfined", "runtime/default", "localhost/own")
			}
			containers = append(containers, c)
		}
		spec[list] = containers
	}
	if context["seccompProfile"] == nil {
		d.dare(annotations, "seccomp.security.alpha.kubernetes.io/pod", "unconfined", "runtime/default")
	}
	if d.percent(3) {
		// Three checks of restricted leave Windows alone, whose pods may set none of their fields.
		spec = scenario.Map{
			"os": scenario.Map{"name": "windows"}, "securityContext": scenario.Map{"runAsNonRoot": d.any(true, true, false, nil)},
			"containers": []any{scenario.Map{"name": "app", "image": "app"}},
		}
		annotations = scenario.Map{}
	}
	return scenario.Map{"metadata": scenario.Map{"labels": scenario.Map{"app": "web"}, "annotations": annotations}, "spec": spec}
}

func (d *podDice) volumes() []any {
	var volumes []any
	for i := range d.IntN(3) {
		volume := d.any(scenario.Map{}, scenario.Map{"emptyDir": scenario.Map{}}, scenario.Map{"configMap": scenario.Map{"name": "settings"}},
			scenario.Map{"persistentVolumeClaim": scenario.Map{"claimName": "data"}}).(scenario.Map)
		if d.percent(2 * d.daring) {
			volume = d.any(scenario.Map{"hostPath": scenario.Map{"path": "/var/log"}},
				scenario.Map{"nfs": scenario.Map{"server": "files.example.com", "path": "/"}}).(scenario.Map)
		}
		volume["name"] = fmt.Sprint("volume", i)
		volumes = append(volumes, volume)
	}
	return volumes
}

// sharedContext draws what both a pod and a container can set.
func (d *podDice) sharedContext() scenario.Map {
	context := scenario.Map{}
	for _, key := range []string{"seccompProfile", "appArmorProfile"} {
		d.dare(context, key, scenario.Map{"type": "Unconfined"}, scenario.Map{"type": "RuntimeDefault"}, scenario.Map{"type": "Localhost", "localhostProfile": "own"})
	}
	d.dare(context, "seLinuxOptions", scenario.Map{"type": "container_t"}, scenario.Map{"type": "container_engine_t"}, scenario.Map{"type": "spc_t"},
		scenario.Map{"user": "system_u"}, scenario.Map{"role": "system_r"}, scenario.Map{"level": "s0"})
	d.dare(context, "runAsUser", 0, 0, 1000)
	return context
}

func (d *podDice) container(number int, isInit, userNamespace, hostNetwork bool) scenario.Map {
	context, capabilities := d.sharedContext(), scenario.Map{}
	c := scenario.Map{"name": fmt.Sprint("c", number), "image": "app", "securityContext": context}
	d.harden(capabilities, "drop", []any{"ALL"})
	d.dare(capabilities, "drop", []any{"NET_RAW"}, []any{"all"})
	d.dare(capabilities, "add", []any{"NET_BIND_SERVICE"}, []any{"CHOWN"}, []any{"KILL", "NET_ADMIN"})
	if len(capabilities) > 0 {
		context["capabilities"] = capabilities
	}
	d.dare(context, "privileged", true, true, false)
	if context["privileged"] != true {
		d.harden(context, "allowPrivilegeEscalation", false)
	}
	d.dare(context, "allowPrivilegeEscalation", true)
	d.dare(context, "runAsNonRoot", true, false)
	if userNamespace && d.percent(25) {
		context["procMount"] = d.any("Unmasked", "Default")
	}
	if d.percent(40) {
		port := scenario.Map{"containerPort": 8000 + number}
		if !hostNetwork {
			d.dare(port, "hostPort", 0, 9000+number, 9000+number)
		}
		c["ports"] = []any{port}
	}
	if isInit && d.percent(50) {
		return c // Only an init container that keeps running has probes and hooks.
	}
	if isInit {
		c["restartPolicy"] = "Always"
	}
	handler := scenario.Map{d.any("httpGet", "tcpSocket").(string): scenario.Map{"port": 80, "host": d.any("", "db.example.com", "db.example.com")}}
	for _, probe := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		d.dare(c, probe, handler)
	}
	d.dare(c, "lifecycle", scenario.Map{"postStart": handler}, scenario.Map{"preStop": handler})
	return c
}

// referringTemplate draws a pod that names one kind of object of referenceCluster, or fails to. The server gives only
// its first refusal, so there is at most one.
func (d *podDice) referringTemplate() scenario.Map {
	spec := scenario.Map{"containers": []any{scenario.Map{"name": "app", "image": "app"}}}
	switch d.IntN(7) {
	case 0:
		for _, key := range []string{"serviceAccountName", "serviceAccount"} {
			spec[key] = d.any(nil, "", "default", "web", "wbe", "elsewhere")
		}
		spec["automountServiceAccountToken"] = d.any(nil, false)
	case 1:
		spec["priorityClassName"] = d.any("", "high", "hihg", "system-node-critical", "system-cluster-critical", "system-critical")
	case 2:
		spec["runtimeClassName"] = d.any("sandbox", "plain", "gvisor")
	case 3:
		spec["priorityClassName"] = d.any("high", "patient", "system-node-critical")
		spec["priority"] = d.any(0, 10, 1000, 2000001000)
	case 4:
		spec["priorityClassName"] = d.any("high", "patient")
		spec["preemptionPolicy"] = d.any("Never", "PreemptLowerPriority")
	case 5:
		spec["runtimeClassName"] = d.any("sandbox", "sandbox", "plain")
		spec["overhead"] = d.any(scenario.Map{"cpu": "0.25", "memory": "1024Mi"}, scenario.Map{"cpu": "250m"}, scenario.Map{"cpu": "1", "memory": "1Gi"})
	default:
		spec["runtimeClassName"] = d.any("sandbox", "sandbox", "plain")
		spec["nodeSelector"] = scenario.Map{d.any("pool", "pool", "zone").(string): d.any("sandboxed", "general")}
	}
	return scenario.Map{"metadata": scenario.Map{"labels": scenario.Map{"app": "web"}}, "spec": spec}
}

func referenceCluster() []*scenario.Object {
	return []*scenario.Object{
		scenario.New("v1", "Namespace", "", "shop", nil),
		scenario.New("v1", "ServiceAccount", "default", "elsewhere", nil),
		scenario.New("v1", "ServiceAccount", "shop", "web", nil),
		scenario.New("scheduling.k8s.io/v1", "PriorityClass", "", "high", scenario.Map{"value": 1000}),
		scenario.New("scheduling.k8s.io/v1", "PriorityClass", "", "patient", scenario.Map{"value": 10, "preemptionPolicy": "Never"}),
		scenario.New("node.k8s.io/v1", "RuntimeClass", "", "plain", scenario.Map{"handler": "runc"}),
		scenario.New("node.k8s.io/v1", "RuntimeClass", "", "sandbox", scenario.Map{
			"handler": "runsc", "overhead": scenario.Map{"podFixed": scenario.Map{"cpu": "250m", "memory": "1Gi"}},
			"scheduling": scenario.Map{"nodeSelector": scenario.Map{"pool": "sandboxed"}},
		}),
	}
}

// levelLabels draws a Namespace's labels, of which some are refused.
func (d *podDice) levelLabels() scenario.Map {
	labels := scenario.Map{}
	for _, mode := range []string{"enforce", "warn", "audit", "other"} {
		if d.percent(40) {
			labels[levelPrefix+mode] = d.any("privileged", "baseline", "restricted", "baseline", "restricted", "Restricted", "", "strict")
		}
		if d.percent(25) {
			labels[levelPrefix+mode+"-version"] = d.any("latest", "v1.0", "v1.30", "v1.99", "latest", "1.30", "v1.30.1", "v1.030", "v2.0", "")
		}
	}
	return labels
}

// workload puts a template into a kind whose controller would create that pod.
func (d *podDice) workload(namespace, name string, template scenario.Map) *scenario.Object {
	kind := d.any("Pod", "Deployment", "StatefulSet", "DaemonSet", "CronJob").(string)
	switch kind {
	case "Pod":
		return scenario.New("v1", kind, namespace, name, template)
	case "CronJob":
		template["spec"].(scenario.Map)["restartPolicy"] = "Never"
		job := scenario.Map{"spec": scenario.Map{"template": template}}
		return scenario.New("batch/v1", kind, namespace, name, scenario.Map{"spec": scenario.Map{"schedule": "0 3 * * *", "jobTemplate": job}})
	}
	selector := scenario.Map{"matchLabels": scenario.Map{"app": "web"}}
	return scenario.New("apps/v1", kind, namespace, name, scenario.Map{"spec": scenario.Map{"selector": selector, "template": template}})
}
