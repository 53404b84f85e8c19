package formula

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

const sidecarSetType = "apps.kruise.io/SidecarSet"

// entry is a container of a SidecarSet that can have a resourcesPolicy.
type entry struct {
	set   *manifest.Object
	path  manifest.Path
	value manifest.Value
}

func (e entry) name() string { return e.value.Get("name").Str() }

func (e entry) expression(key string) string {
	kind, resource, _ := strings.Cut(key, ".")
	expression := e.value.Get("resourcesPolicy", "resourcesExpr", kind, resource)
	if !expression.IsSet() {
		return ""
	}
	return expression.Written()
}

// isFixed reports whether the container has resources, beside which OpenKruise accepts no policy.
func (e entry) isFixed() bool {
	resources := e.value.Get("resources")
	return !e.value.Get("resourcesPolicy").IsSet() && resources.Get("requests").Len()+resources.Get("limits").Len() > 0
}

// entriesOf returns the containers and native sidecars of one cluster's SidecarSets, in the order of the sets' names. As in
// an inventory the last copy of a set wins, and a snapshot's never replaces a manifest.
func entriesOf(in manifest.Input) []entry {
	sets := map[string]*manifest.Object{}
	for _, o := range slices.Concat(in.Borrowed, in.Objects) {
		if o.Kind != "SidecarSet" || o.Type() != sidecarSetType {
			continue
		}
		if earlier := sets[o.Name]; earlier == nil || earlier.Snapshot || !o.Snapshot {
			sets[o.Name] = o
		}
	}
	var entries []entry
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		for _, list := range []string{"containers", "initContainers"} {
			for i, container := range sets[name].Value.Get("spec", list).Items() {
				if list == "containers" || container.Get("restartPolicy").Str() == "Always" {
					entries = append(entries, entry{sets[name], manifest.Path{"spec", list, i}, container})
				}
			}
		}
	}
	return entries
}

// Choose returns a checked formula with either Add, or the one SidecarSet and Container that it is for in all the clusters.
// Among several it prefers the manifests' to a snapshot's, and then one that has an expression for the key.
func (f Formula) Choose(clusters []manifest.Input) (Formula, error) {
	var all []entry
	for _, in := range clusters {
		all = append(all, entriesOf(in)...)
	}
	if f.Add || len(all) == 0 && f.SidecarSet+f.Container == "" {
		f.Add = true
		return f, nil
	}
	candidates := filter(all, f.names)
	if len(candidates) == 0 {
		return f, fmt.Errorf("no container of a SidecarSet matches; the inputs have:%s", cmp.Or(choices(all), " none"))
	}
	preferences := []func(entry) bool{
		func(e entry) bool { return !e.set.Snapshot },
		func(e entry) bool { return e.expression(f.Key) != "" },
	}
	for _, isPreferred := range preferences {
		if preferred := filter(candidates, isPreferred); len(preferred) > 0 {
			candidates = preferred
		}
	}
	chosen := f
	chosen.SidecarSet = candidates[0].set.Name
	chosen.Container = candidates[0].name()
	if len(filter(candidates, chosen.names)) < len(candidates) {
		return f, fmt.Errorf("the expression could be for several containers; choose one, or --add a sidecar:%s", choices(filter(all, f.names)))
	}
	return chosen, nil
}

// names reports whether an entry has the SidecarSet and the Container of f, as far as f gives them.
func (f Formula) names(e entry) bool {
	return (f.SidecarSet == "" || f.SidecarSet == e.set.Name) && (f.Container == "" || f.Container == e.name())
}

func filter(entries []entry, keep func(entry) bool) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !keep(e) })
}

// choices returns a line with the flags for each entry.
func choices(entries []entry) string {
	var lines []string
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("\n  --sidecarset %s --container %s", e.set.Name, e.name()))
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "")
}
