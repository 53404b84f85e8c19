package scaffold

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A need is a reason for two units to be in one target: one of them has it, and the other meets it.
type need struct {
	// namespace is shared by both.
	namespace string
	// objects names the type of those that are needed, their group, or a text in them.
	objects string
	// declarationOf names the type that a Reservation is needed for, and schemaOf the one that a CRD is.
	declarationOf, schemaOf string
}

const (
	graphType       = "kro.run/ResourceGraphDefinition"
	reservationType = "audit.k8s.local/Reservation"
	cozystackGroup  = "apps.cozystack.io"
	runtimeClass    = "node.k8s.io/RuntimeClass"
	storageClass    = "storage.k8s.io/StorageClass"
	priorityClass   = "scheduling.k8s.io/PriorityClass"
	// These are what the Deployments that size Vault's agent and Prometheus' config reloaders are known by.
	vaultInjector      = "AGENT_INJECT_"
	prometheusOperator = "--prometheus-config-reloader"
)

// needsOf returns what an object cannot be summed without.
func needsOf(o *manifest.Object) []need {
	needs := []need{{declarationOf: o.Type()}}
	if name := namespaceOf(o); name != "" {
		needs = append(needs, need{namespace: name})
	}
	spec := o.Value.Get("spec")
	if spec.MayContain("runtimeClassName") {
		needs = append(needs, need{objects: runtimeClass})
	}
	if spec.MayContain("vault.hashicorp.com/agent-inject") {
		needs = append(needs, need{objects: vaultInjector})
	}
	switch {
	case o.Group() == "monitoring.coreos.com" && slices.Contains([]string{"Alertmanager", "Prometheus", "PrometheusAgent", "ThanosRuler"}, o.Kind):
		needs = append(needs, need{objects: prometheusOperator})
	case manifest.IsQuota(o.Type()):
		if spec.MayContain(".storageclass.storage.k8s.io/") {
			needs = append(needs, need{objects: storageClass})
		}
		if spec.MayContain("PriorityClass") {
			needs = append(needs, need{objects: priorityClass})
		}
	case o.Type() == reservationType:
		needs = append(needs, need{schemaOf: typeOf(spec.Get("group"), spec.Get("kind"))})
	case o.Type() == graphType:
		for _, node := range spec.Get("resources").Items() {
			needs = append(needs, need{schemaOf: templateType(node.Get("template"))})
		}
	case isApplication(o):
		needs = append(needs, need{objects: cozystackGroup})
	}
	return needs
}

// metBy returns the needs that an object meets.
func metBy(o *manifest.Object) []need {
	var met []need
	if name := namespaceOf(o); name != "" {
		met = append(met, need{namespace: name})
	}
	spec := o.Value.Get("spec")
	catalog := []string{"cozystack.io/ApplicationDefinition", "instancetype.kubevirt.io/VirtualMachineClusterInstancetype"}
	switch {
	case slices.Contains([]string{runtimeClass, storageClass, priorityClass}, o.Type()):
		met = append(met, need{objects: o.Type()})
	case o.Type() == "apps/Deployment" && spec.MayContain(vaultInjector):
		met = append(met, need{objects: vaultInjector})
	case o.Type() == "apps/Deployment" && spec.MayContain(prometheusOperator):
		met = append(met, need{objects: prometheusOperator})
	case o.Type() == reservationType:
		met = append(met, need{declarationOf: typeOf(spec.Get("group"), spec.Get("kind"))})
	case o.Type() == manifest.CRDType:
		met = append(met, need{schemaOf: typeOf(spec.Get("group"), spec.Get("names", "kind"))})
	// A tenant's pool spans namespaces, so any application may draw on it.
	case isApplication(o) || slices.Contains(catalog, o.Type()):
		met = append(met, need{objects: cozystackGroup})
	}
	return met
}

// isApplication reports whether an object is an application of Cozystack, as its API shows it or as it is stored.
func isApplication(o *manifest.Object) bool {
	return o.Group() == cozystackGroup || o.Value.Get("metadata", "labels", cozystackGroup+"/application.kind").IsSet()
}

func typeOf(group, kind manifest.Value) string { return group.Str() + "/" + kind.Str() }

func templateType(template manifest.Value) string {
	return manifest.TypeOf(manifest.GroupOf(template.Get("apiVersion").Str()), template.Get("kind").Str())
}

// gather returns the needs that a unit has, or meets. A cluster quota is as much a part of each namespace that it selects
// as that namespace's own objects are.
func (u *unit) gather(ofObject func(*manifest.Object) []need) []need {
	var needs []need
	for _, o := range u.Input.Objects {
		needs = append(needs, ofObject(o)...)
	}
	for _, name := range u.selected {
		needs = append(needs, need{namespace: name})
	}
	return needs
}

// suppliers returns the units that meet each need.
func suppliers(units []*unit) map[need][]*unit {
	byNeed := map[need][]*unit{}
	for _, u := range units {
		for _, n := range u.gather(metBy) {
			if known := byNeed[n]; len(known) == 0 || known[len(known)-1] != u {
				byNeed[n] = append(known, u)
			}
		}
	}
	return byNeed
}

// addNeeded adds the units that meet a need of the group, or of one that was added.
func (g *group) addNeeded(byNeed map[need][]*unit) {
	done := map[need]bool{}
	for i := 0; i < len(g.units); i++ {
		for _, n := range g.units[i].gather(needsOf) {
			if !done[n] {
				done[n] = true
				g.addCompatible(byNeed[n])
			}
		}
	}
}
