package scaffold

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	labels "github.com/manifest-audit/audit/internal/domain/selector"
	"github.com/manifest-audit/audit/internal/manifest"
)

// selectNamespaces notes in each unit the namespaces that its cluster quotas select.
func selectNamespaces(units []*unit) {
	namespaces := sync.OnceValue(func() map[string][]labels.Namespace { return namespacesIn(units) })
	for _, u := range units {
		for _, o := range u.Input.Objects {
			if o.Type() != manifest.ClusterQuotaType {
				continue
			}
			s := selectorOf(o)
			selects := func(n labels.Namespace) bool { return s.Judge(n) == labels.Selected }
			for _, name := range slices.Sorted(maps.Keys(namespaces())) {
				if slices.ContainsFunc(namespaces()[name], selects) {
					u.selected = append(u.selected, name)
				}
			}
		}
	}
}

// namespacesIn returns each namespace as its name alone shows it, and as each of its Namespaces does.
func namespacesIn(units []*unit) map[string][]labels.Namespace {
	namespaces := map[string][]labels.Namespace{}
	for _, u := range units {
		for _, o := range u.Input.Objects {
			name := namespaceOf(o)
			if name != "" && namespaces[name] == nil {
				namespaces[name] = []labels.Namespace{labels.NamespaceOf(name, nil)}
			}
			if o.Type() == "Namespace" {
				namespaces[name] = append(namespaces[name], labels.NamespaceOf(name, o))
			}
		}
	}
	return namespaces
}

// selectorOf returns nil for a selector that is not valid, which an audit reports.
func selectorOf(quota *manifest.Object) *labels.Namespaces {
	var written labels.OfNamespaces
	err := json.Unmarshal([]byte(quota.Value.Get("spec", "selector").String()), &written)
	if err != nil || written.Labels == nil && len(written.Annotations) == 0 {
		return nil
	}
	compiled, _ := written.Compile()
	return compiled
}
