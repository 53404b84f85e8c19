package builtins

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/topdown"
)

func exportBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define1("snapshot.objects(type)",
			"The objects of one type that `--snapshot` gave, even if a manifest replaces them: `[{\"id\", \"namespace\", \"name\", \"paged\"}]`. "+
				"`paged` says that its list has more pages.",
			func(env *Env, typ string) ([]exportedObject, error) { return exportOf(env).byType[typ], nil }),
		define0("snapshot.namespaces()", "The namespaces in which `--snapshot` gave any object, sorted.",
			func(env *Env) ([]string, error) { return slices.Sorted(maps.Keys(exportOf(env).namespaces)), nil }),
	}
}

// export is what the snapshots hold of a cluster.
type export struct {
	byType     map[string][]exportedObject
	namespaces map[string]bool
}

type exportedObject struct {
	ID        int    `json:"id"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Paged     bool   `json:"paged"`
}

func exportOf(env *Env) export {
	type key struct{}
	return memo(env, key{}, func() export {
		e := export{byType: map[string][]exportedObject{}, namespaces: map[string]bool{}}
		// Only an ID still leads to a copy that was replaced.
		for id := 0; env.Inventory.ByID(id) != nil; id++ {
			if o := env.Inventory.ByID(id); o.Snapshot && o.Derivation.Parent == nil && o.Instance() == nil {
				e.byType[o.Type()] = append(e.byType[o.Type()], exportedObject{o.ID, o.Namespace, o.Name, o.Paged})
				e.namespaces[o.Namespace] = true
			}
		}
		delete(e.namespaces, "")
		return e
	})
}
