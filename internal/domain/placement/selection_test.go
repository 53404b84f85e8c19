package placement

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Two pods, on one node, avoid or seek each other in the namespaces that a selector picks.
func TestNamespaceSelectorDecidesOnlyOnKnownLabels(t *testing.T) {
	where := func(key, operator, value string) object {
		return object{"matchExpressions": []any{object{"key": key, "operator": operator, "values": []any{value}}}}
	}
	shown := map[string]string{corev1.LabelMetadataName: "shop", "team": "a"}
	for name, c := range map[string]struct {
		kind           string
		selector       object
		labels         map[string]string
		proven, placed bool
	}{
		"avoid, selected":           {"podAntiAffinity", where("team", "In", "a"), shown, true, false},
		"avoid, not selected":       {"podAntiAffinity", where("team", "In", "b"), shown, false, true},
		"avoid, excluded":           {"podAntiAffinity", where("team", "NotIn", "a"), shown, false, false},
		"avoid, unseen label":       {"podAntiAffinity", where("team", "In", "a"), nil, false, false},
		"avoid, unseen other label": {"podAntiAffinity", where("team", "NotIn", "a"), nil, false, false},
		"avoid, by name":            {"podAntiAffinity", where(corev1.LabelMetadataName, "In", "shop"), nil, true, false},
		"avoid, by another name":    {"podAntiAffinity", where(corev1.LabelMetadataName, "In", "ops"), nil, false, true},
		"avoid, everywhere":         {"podAntiAffinity", object{}, nil, true, false},
		"seek, selected":            {"podAffinity", where("team", "In", "a"), shown, false, true},
		"seek, unseen other label":  {"podAffinity", where("team", "NotIn", "a"), nil, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			term := object{"labelSelector": object{}, "namespaceSelector": c.selector, "topologyKey": corev1.LabelHostname}
			w := sample{pods: 2, cpu: 1}.workload(t, 0)
			w.Namespace = "shop"
			w.Template = NewTemplate(valueOf(t, object{"affinity": object{c.kind: object{requiredTerms: []any{term}}}}), manifest.Value{}, manifest.Value{})
			s, err := NewScene(NewCluster(nil, []Pool{poolOf(1, 4)}), []*Workload{w}, func(string) map[string]string { return c.labels })
			must(t, err)
			proofs, err := s.Bounds([]Question{{Pods: 2}})
			must(t, err)
			packing, err := s.Pack([]int{0})
			must(t, err)
			if proven, placed := len(proofs) > 0, len(packing.Placed) > 0; proven != c.proven || placed != c.placed {
				t.Errorf("proven is %t and placed %t, want %t and %t", proven, placed, c.proven, c.placed)
			}
		})
	}
}
