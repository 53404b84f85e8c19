package builtins

import (
	"slices"

	"github.com/manifest-audit/audit/internal/domain/pod"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// podSign is why a custom resource seems to make pods.
type podSign struct {
	Object int           `json:"object"`
	Type   string        `json:"type"`
	Sign   string        `json:"sign"`
	Path   manifest.Path `json:"path"`
	Field  string        `json:"field"`
}

type podSignsKey struct{}

// podSigns searches the whole target once, type by type, so that an object of a built-in kind costs nothing.
func podSigns(env *Env, namespace string) ([]podSign, error) {
	byNamespace, err := memoOrError(env, podSignsKey{}, func() (map[string][]podSign, error) {
		signs := map[string][]podSign{}
		scalable := scalableTypes(env.Inventory)
		for _, typ := range env.Inventory.Types() {
			objects := env.Inventory.OfType(typ)
			if len(objects) == 0 || objects[0].Declared || schema.IsBuiltinGroup(objects[0].APIVersion) {
				continue
			}
			for _, o := range objects {
				if sign, path := signOf(o, scalable[typ]); sign != "" && inventory.Applied(o) && !env.Uncounted[o] {
					signs[o.Namespace] = append(signs[o.Namespace], podSign{o.ID, typ, sign, path, path.String()})
				}
			}
		}
		return signs, nil
	})
	return byNamespace[namespace], err
}

func signOf(o *manifest.Object, scalable bool) (string, manifest.Path) {
	spec := o.Value.Get("spec")
	if path, found := pod.FindSizes(spec); found {
		return "resources", manifest.Path{"spec"}.With(path...)
	}
	if path, found := pod.FindClaimTemplates(spec); found {
		return "claims", manifest.Path{"spec"}.With(path...)
	}
	if scalable {
		return "scale", manifest.Path{"kind"}
	}
	return "", nil
}

// scalableTypes returns those whose CustomResourceDefinition has the scale subresource in any version.
func scalableTypes(inv *inventory.Inventory) map[string]bool {
	hasScale := func(v manifest.Value) bool { return v.Get("subresources", "scale").IsSet() }
	scalable := map[string]bool{}
	for _, crd := range inv.OfType(manifest.CRDType) {
		spec := crd.Value.Get("spec")
		holders := []manifest.Value{spec} // apiextensions.k8s.io/v1beta1 has it there for all versions.
		for _, version := range spec.Get("versions").Items() {
			holders = append(holders, version)
		}
		if slices.ContainsFunc(holders, hasScale) {
			scalable[manifest.TypeOf(spec.Get("group").Str(), spec.Get("names", "kind").Str())] = true
		}
	}
	return scalable
}
