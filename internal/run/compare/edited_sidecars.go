package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// sidecarClaim returns the edit that enlarged an ephemeral volume which a workload gets with its sidecars.
func (b *blame) sidecarClaim(workload string) *field {
	var fields []field
	for _, s := range b.sidecarsOf(workload) {
		if s.is != nil {
			fields = append(fields, b.changedConfiguration(s.is)...)
		}
	}
	return best(slices.DeleteFunc(fields, func(f field) bool { return !f.under("volumes") }), sizing(b.key))
}

func (b *blame) changedConfiguration(row *finding.Sidecar) []field {
	if row.SizedBy() == "" {
		return nil
	}
	return b.changed(b.after.labelled(row.SizedBy())...)
}

// blameSidecars finds why sidecars grew: their own definition changed, or the containers that they are sized from did,
// or the workload came to be selected.
func (b *blame) blameSidecars(workload string, pods float64, own []field, sizedFrom *field, podGrew bool) {
	namespace := b.changed(b.after.labelled("Namespace/" + b.namespace)...)
	for _, s := range b.sidecarsOf(workload) {
		growth := size(shareOf(s.is, b.key)) - size(shareOf(s.was, b.key))
		if growth <= 0 {
			continue
		}
		if s.is.SidecarSet == "" {
			b.add(pods*growth, cmp.Or(b.injectorEdit(s, slices.Concat(own, namespace)), sizedFrom))
			continue
		}
		set := slices.DeleteFunc(b.changedConfiguration(s.is), func(f field) bool {
			inContainer := f.under("containers", "initContainers") && len(f.path) > 3
			return inContainer && f.object.Value.At(f.path[:3]).Get("name").Str() != s.container
		})
		expression := best(set, sizing(b.key))
		switch {
		case s.was == nil:
			b.add(pods*growth, best(own, beneath("labels")), expression, best(set, beneath("selector", "namespaceSelector")), best(set, beneath("spec")),
				best(namespace, beneath("labels")))
		case b.before.objects == nil && podGrew:
			// A baseline cannot show that the expression changed, and the pod is reason enough.
			b.add(pods*growth, sizedFrom, expression)
		default:
			b.add(pods*growth, expression, best(set, beneath("resourcesPolicy")), sizedFrom, best(own, beneath("containers")))
		}
	}
}

// injectorEdit returns the edit that brought or enlarged a container which a label or an annotation asks for. The fields
// are the changed ones of the workload and of its Namespace.
func (b *blame) injectorEdit(s sidecarPair, fields []field) *field {
	wish := best(fields, wishing(s.is.Injector, b.key, s.was == nil))
	configuration := b.changedConfiguration(s.is)
	configured := cmp.Or(best(configuration, sizing(b.key)), best(configuration, named("values", "value")))
	if s.was == nil || wish != nil && isAboutResource(*wish, b.key) {
		return cmp.Or(wish, configured)
	}
	return cmp.Or(best(fields, overriding(s.container, b.key)), configured, wish)
}

// wishing scores the labels and annotations that have an injector's name in their key. For a container that is new, those
// that say nothing of a size come first. Otherwise those of the key's resource do, and then those of its section.
func wishing(injector, key string, isNew bool) func(field) float64 {
	section, _ := splitKey(key)
	return func(f field) float64 {
		switch name := strings.ToLower(f.name()); {
		case !f.under("labels", "annotations") || !strings.Contains(name, injector):
			return 0
		case !isAboutResource(f, key):
			if isNew && !strings.Contains(name, "cpu") && !strings.Contains(name, "mem") {
				return 4
			}
			return 1
		case strings.Contains(name, "limit") == (section == "limits"):
			return 3
		default:
			return 2
		}
	}
}

// isAboutResource reports whether a field's name has the resource of a quota key in it. Vault writes memory as mem.
func isAboutResource(f field, key string) bool {
	_, resource := splitKey(key)
	return strings.Contains(strings.ToLower(f.name()), resource[:min(len(resource), len("mem"))])
}

// overriding is sizing for the fields of the pod's own container of that name.
func overriding(container, key string) func(field) float64 {
	depth := len(manifest.Path{"resources", "limits", "cpu"})
	return func(f field) float64 {
		if len(f.path) <= depth || f.object.Value.At(f.path[:len(f.path)-depth]).Get("name").Str() != container {
			return 0
		}
		return sizing(key)(f)
	}
}
