package builtins

import (
	"cmp"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

func inventoryBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define3("inventory.get(type, namespace, name)",
			"One object of the target, or undefined. The type is `group/Kind`, or `Kind` in the core group; a cluster-scoped object has the namespace `\"\"`.",
			func(env *Env, typ, namespace, name string) (*manifest.Object, error) {
				return env.Inventory.Get(typ, namespace, name), nil
			}),
		define1("inventory.by_id(id)", "The object with that `_audit.id`.",
			func(_ *Env, o *manifest.Object) (*manifest.Object, error) { return o, nil }),
		define3("inventory.has(type, namespace, name)", "Whether `inventory.get` would find the object, at less cost.",
			func(env *Env, typ, namespace, name string) (bool, error) {
				return env.Inventory.Get(typ, namespace, name) != nil, nil
			}),
		define2("inventory.list(type, namespace)", "The objects of one type in one namespace, in input order.",
			func(env *Env, typ, namespace string) ([]*manifest.Object, error) {
				return env.Inventory.OfTypeIn(typ, namespace), nil
			}),
		define1("inventory.all(type)", "The objects of one type in all namespaces, in input order.",
			func(env *Env, typ string) ([]*manifest.Object, error) { return env.Inventory.OfType(typ), nil }),
		define3("inventory.labelled(type, label, value)", "The objects of one type, in all namespaces, whose label has that value.",
			func(env *Env, typ, label, value string) ([]*manifest.Object, error) {
				return env.Inventory.ByLabel(typ, label)[value], nil
			}),
		define2("inventory.mentioning(type, text)",
			"`inventory.all`, less the objects in which no key or value contains the text. It is a quick first filter, and may let others through.",
			func(env *Env, typ, text string) ([]*manifest.Object, error) {
				return env.Inventory.Mentioning(typ, text), nil
			}),
		define2("inventory.label_values(type, label)", "The values that a label has on the objects of one type, sorted.",
			func(env *Env, typ, label string) ([]string, error) {
				return slices.Sorted(maps.Keys(env.Inventory.ByLabel(typ, label))), nil
			}),
		define0("inventory.types()", "The types of which the target has an object, sorted.",
			func(env *Env) ([]string, error) { return env.Inventory.Types(), nil }),
		define1("inventory.count(type)", "How many objects of one type the target has.",
			func(env *Env, typ string) (int, error) { return len(env.Inventory.OfType(typ)), nil }),
		define1("inventory.kinds(namespace)",
			"What deploying the input creates in a namespace: `[{\"type\", \"resource\", \"count\"}]`, where `resource` is as in `deployments.apps`.",
			countKinds),
		define1("inventory.owns(id)", "Whether the object is the controller of another, as in a dump of a cluster.",
			func(env *Env, o *manifest.Object) (bool, error) { return len(env.Inventory.Children(o)) > 0, nil }),
		define2("inventory.children(id, type)", "The names of the objects of one type that the object controls.",
			func(env *Env, o *manifest.Object, typ string) ([]string, error) {
				var names []string
				for _, child := range env.Inventory.Children(o) {
					if child.Type() == typ {
						names = append(names, child.Name)
					}
				}
				return names, nil
			}),
	}
}

type kindCount struct {
	Type     string `json:"type"`
	Resource string `json:"resource"`
	Count    int    `json:"count"`
}

func countKinds(env *Env, namespace string) ([]kindCount, error) {
	counts := map[string]kindCount{}
	for _, o := range env.Inventory.In(namespace) {
		if !inventory.Applied(o) || env.Uncounted[o] {
			continue
		}
		typ := o.Type()
		entry, seen := counts[typ]
		if !seen {
			entry = kindCount{Type: typ, Resource: env.Inventory.Plural(o.Group(), o.Kind)}
			if o.Group() != "" {
				entry.Resource += "." + o.Group()
			}
		}
		entry.Count++
		counts[typ] = entry
	}
	return slices.SortedFunc(maps.Values(counts), func(a, b kindCount) int { return cmp.Compare(a.Type, b.Type) }), nil
}
