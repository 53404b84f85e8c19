package builtins

import (
	"cmp"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/builtins/term"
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
		define1("inventory.at(place)", "The value at a place, as it is written; undefined if it is absent or null. It costs less than the whole object.",
			valueAt),
		define2("inventory.first_written(id, paths)", "The path that comes first in the object; undefined if the object has none of them.",
			func(_ *Env, o *manifest.Object, paths []manifest.Path) (*manifest.Path, error) {
				return firstWritten(o.Value, paths, 0), nil
			}),
		define1("inventory.beside(namespace)",
			"What other targets of a split walk, or for `undeployed` the clusters too, may bring to this target's cluster: `{\"types\", \"gaps\"}`. "+
				"`types` are those in the namespace, or for `\"\"` all, and `gaps` the reasons why there may be more. Undefined without such targets.",
			func(env *Env, namespace string) (*besideTarget, error) {
				if env.Beside == nil {
					return nil, nil
				}
				return &besideTarget{Types: env.Beside.Types(namespace), Gaps: env.Beside.Gaps()}, nil
			}),
		define3("inventory.has_beside(type, namespace, name)", "Whether one of the targets of `inventory.beside` has the object. The name `\"\"` is any with a placeholder.",
			func(env *Env, typ, namespace, name string) (bool, error) {
				return env.Beside != nil && env.Beside.Has(manifest.Identity{Type: typ, Namespace: namespace, Name: name}), nil
			}),
	}
}

func valueAt(_ *Env, at term.Place) (*manifest.Value, error) {
	if at.Object == nil {
		return nil, errNoObject
	}
	if value := at.Object.Value.At(at.Path); value.IsSet() {
		return &value, nil
	}
	return nil, nil
}

type besideTarget struct {
	Types []string `json:"types"`
	Gaps  []string `json:"gaps"`
}

// firstWritten takes the value that the first depth steps of all the paths lead to.
func firstWritten(v manifest.Value, paths []manifest.Path, depth int) *manifest.Path {
	if i := slices.IndexFunc(paths, func(path manifest.Path) bool { return len(path) == depth }); i >= 0 {
		return &paths[i]
	}
	below := map[any][]manifest.Path{}
	for _, path := range paths {
		below[path[depth]] = append(below[path[depth]], path)
	}
	if len(below) == 0 {
		return nil
	}
	for i, item := range v.Items() {
		if first := firstWritten(item, below[i], depth+1); first != nil {
			return first
		}
	}
	for key, field := range v.Entries() {
		if first := firstWritten(field, below[key], depth+1); first != nil {
			return first
		}
	}
	return nil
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
