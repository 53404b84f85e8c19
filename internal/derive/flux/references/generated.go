package references

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// hashLetters are those of the suffix that kustomize gives to a generated name, which spell no word.
// https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.1/api/hasher/hasher.go
const hashLetters = "2456789bcdfghkmt"

const generatedHelp = "Set options.disableNameSuffixHash on the generator, or have kustomize rewrite this field: " +
	"list it under nameReference in a file of the kustomization's configurations."

// checkGeneratedNames reports the items of valuesFrom and substituteFrom that miss their object by its hash suffix.
func (c *cluster) checkGeneratedNames() {
	generated := c.generatedObjects()
	if len(generated) == 0 {
		return
	}
	for _, owner := range c.owners {
		items := manifest.FieldOf(owner.Parent, "spec", "valuesFrom")
		if owner.Parent.Type() == toolkit.Kustomization {
			items = manifest.FieldOf(owner.Parent, "spec", "postBuild", "substituteFrom")
		}
		for item := range items.Elements() {
			id := manifest.Identity{Type: item.Get("kind").Text(), Namespace: owner.Parent.Namespace, Name: item.Get("name").Text()}
			if name := generated[id]; name != "" && c.get(id) == nil {
				ref := toolkit.Reference{Identity: id, At: item}
				warn(owner, ref, fmt.Sprintf("%s; kustomize has named it %q", notInTarget(ref, "reads"), name), generatedHelp)
				dropNotes(owner, item.Field("name"))
			}
		}
	}
}

// generatedObjects returns the name of each ConfigMap and Secret that has a hash suffix, by its identity without that.
func (c *cluster) generatedObjects() map[manifest.Identity]string {
	generated := map[manifest.Identity]string{}
	for _, typ := range []string{"ConfigMap", "Secret"} {
		for _, o := range c.seen.Select(typ, func(o *manifest.Object) bool { return !o.Snapshot && hasHash(o.Name) }) {
			generated[manifest.Identity{Type: typ, Namespace: o.Namespace, Name: manifest.WithoutHash(o.Name)}] = o.Name
		}
	}
	return generated
}

func hasHash(name string) bool {
	stem := manifest.WithoutHash(name)
	return stem != name && strings.TrimRight(name, hashLetters) == stem+"-"
}
