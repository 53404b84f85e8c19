package scenario

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// SidecarSets draws up to three that select the pods of Draw. No two share a container name, because the earlier in
// the input would win.
func SidecarSets(seed uint64) []*Object {
	d := &dice{Rand: rand.New(rand.NewPCG(seed, math.MaxUint64))}
	var sets []*Object
	for range d.IntN(4) {
		spec := Map{"selector": pick(d,
			Map{"matchLabels": Map{"tier": pick(d, "web", "batch")}},
			Map{"matchExpressions": []Map{{"key": "app", "operator": "NotIn", "values": []string{"job"}}}},
		)}
		d.maybe(20, spec, "namespaceSelector", Map{"matchLabels": Map{"kubernetes.io/metadata.name": "ns-0"}})
		d.maybe(10, spec, "injectionStrategy", Map{"paused": true})
		if spec["containers"] = []Map{d.sidecar()}; d.percent(30) {
			spec["initContainers"] = []Map{with(d.sidecar(), Map{"restartPolicy": "Always"})}
			d.maybe(90, spec, "updateStrategy", Map{"type": "NotUpdate"})
		}
		sets = append(sets, d.object(pick(d, "apps.kruise.io/v1alpha1", "apps.kruise.io/v1beta1"), "SidecarSet", Map{"spec": spec}))
	}
	return sets
}

func (d *dice) sidecar() Map {
	c := Map{"name": d.name("proxy"), "image": "example.com/proxy"}
	d.maybe(15, c, "upgradeStrategy", Map{"upgradeType": "HotUpgrade"})
	d.maybe(30, c, "podInjectPolicy", pick(d, "BeforeAppContainer", "AfterAppContainer"))
	if d.percent(25) {
		return with(c, Map{"resources": d.resources()})
	}
	expressions := Map{}
	for _, leaf := range some(d, 1, 4, [][3]string{
		{"requests", "cpu", "50m"}, {"requests", "memory", "32Mi"}, {"limits", "cpu", "200m"}, {"limits", "memory", "128Mi"},
	}...) {
		form := pick(d, "max(%s*25%%, %s)", "min(%s/2, %s)", "%s*10%% + %s", "max(%s - %s, 0)", "%s*2 - %s")
		put(expressions, leaf[0], leaf[1], fmt.Sprintf(form, leaf[1], leaf[2]))
	}
	policy := Map{"targetContainersMode": pick(d, "sum", "max"), "resourcesExpr": expressions}
	d.maybe(30, policy, "targetContainersNameRegex", pick(d, "^c", "[0-4]$"))
	return with(c, Map{"resourcesPolicy": policy})
}
