package formula

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// addedName is the name of the SidecarSet, and of its container, that stands for one more sidecar.
const addedName = "audit-calc"

// An Edit is one cluster's input with the formula in it.
type Edit struct {
	Input manifest.Input
	// formula has the names of the SidecarSet and the container, also where they were added.
	formula Formula
	was     entry
}

// Apply writes a chosen formula into a copy of a cluster's input. It is false if the cluster lacks the container.
func (f Formula) Apply(in manifest.Input) (Edit, bool) {
	if f.Add {
		f.SidecarSet = addedName
		f.Container = addedName
		in.Objects = append(slices.Clip(in.Objects), addedSet())
	}
	entries := filter(entriesOf(in), f.names)
	if len(entries) == 0 {
		return Edit{}, false
	}
	was := entries[0]
	edited := *was.set
	edited.Value = edited.Value.With(was.path, f.sized(was))
	edited.Snapshot = false // What is wrong with a snapshot's objects is not reported.
	in.Objects = replaced(in.Objects, was.set, &edited)
	in.Borrowed = replaced(in.Borrowed, was.set, &edited)
	return Edit{in, f, was}, true
}

func replaced(objects []*manifest.Object, was, is *manifest.Object) []*manifest.Object {
	objects = slices.Clone(objects)
	for i, o := range objects {
		if o.Name == was.Name && o.Type() == sidecarSetType {
			objects[i] = is
		}
	}
	return objects
}

// sized returns a container with the formula in its policy.
func (f Formula) sized(e entry) manifest.Value {
	policy := e.value.Get("resourcesPolicy")
	set := func(text string, path ...any) { policy = policy.With(path, manifest.StringValue(text)) }
	container := e.value
	if e.isFixed() {
		for _, key := range Keys() {
			kind, resource, _ := strings.Cut(key, ".")
			if amount := container.Get("resources", kind, resource); amount.IsSet() {
				set(amount.Text(), "resourcesExpr", kind, resource)
			}
		}
		container = container.With(manifest.Path{"resources"}, manifest.Value{})
	}
	kind, resource, _ := strings.Cut(f.Key, ".")
	set(f.Expression, "resourcesExpr", kind, resource)
	if f.Mode != "" || !e.value.Get("resourcesPolicy").IsSet() {
		set(cmp.Or(f.Mode, "sum"), "targetContainersMode")
	}
	if f.Targets != "" {
		set(f.Targets, "targetContainersNameRegex")
	}
	return container.With(manifest.Path{"resourcesPolicy"}, policy)
}

// addedSet returns a SidecarSet for every pod. OpenKruise refuses an empty selector, so it asks that a label be absent.
func addedSet() *manifest.Object {
	everyPod := map[string]any{"key": "audit.k8s.local/no-such-label", "operator": "DoesNotExist"}
	value, _ := manifest.ValueOf(map[string]any{ // It holds nothing but JSON values.
		"apiVersion": "apps.kruise.io/v1alpha1",
		"kind":       "SidecarSet",
		"metadata":   map[string]any{"name": addedName},
		"spec": map[string]any{
			"selector":   map[string]any{"matchExpressions": []any{everyPod}},
			"containers": []any{map[string]any{"name": addedName, "image": addedName}},
		},
	})
	return manifest.NewObject(value, commandLine{})
}

// commandLine is the origin of the added SidecarSet.
type commandLine struct{}

// Start implements manifest.Origin.
func (commandLine) Start() manifest.Location { return manifest.Location{File: "EXPR", Line: 1} }

// Locate implements manifest.Origin.
func (c commandLine) Locate(manifest.Spot) manifest.Location { return c.Start() }

// injects reports whether a container of that name and SidecarSet is the edited one. A hot upgrade injects two copies.
func (e Edit) injects(sidecarSet, container string) bool {
	name := e.formula.Container
	if sidecarSet != e.formula.SidecarSet {
		return false
	}
	if e.was.value.Get("upgradeStrategy", "upgradeType").Str() == "HotUpgrade" {
		return container == name+"-1" || container == name+"-2"
	}
	return container == name
}
