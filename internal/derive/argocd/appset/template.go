package appset

import (
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// resourcesFinalizer has Argo CD delete what an Application deployed along with it.
const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// A layered is spec.template below a generator's own.
type layered struct{ base, own manifest.Field }

func templateOf(spec manifest.Field, b branch) layered {
	return layered{base: spec.Field("template"), own: b.Field.Field("template")}
}

// value returns the template in which own overrides base, as mergo does it to the controller's structs.
func (l layered) value() manifest.Value { return overlaid(l.base.Value, l.own.Value, "") }

func overlaid(base, own manifest.Value, key string) manifest.Value {
	switch {
	case isEmpty(own) && base.IsSet() || !own.IsSet():
		return base
	case isWhole(own, key) || base.Kind() != manifest.Map:
		return own
	}
	for key, value := range own.Entries() {
		base = base.With(manifest.Path{key}, overlaid(base.Get(key), value, key))
	}
	return base
}

func isEmpty(value manifest.Value) bool {
	switch value.Kind() {
	case manifest.List, manifest.Map:
		return value.Len() == 0
	case manifest.Bool:
		return !value.IsTrue()
	case manifest.Number:
		return value.Text() == "0"
	default:
		return value.Str() == ""
	}
}

// isWhole reports whether a value replaces another, and is not merged with it. A valuesObject is bytes to the controller.
func isWhole(value manifest.Value, key any) bool {
	return value.Kind() != manifest.Map || key == "valuesObject"
}

// field returns the one of the two templates that gives a path, or would.
func (l layered) field(path manifest.Path) manifest.Field {
	own := l.own.Value
	for i := range path {
		if own = own.At(path[i : i+1]); isEmpty(own) {
			break
		}
		if isWhole(own, path[i]) {
			return l.own.Field(path...)
		}
	}
	if depthIn(l.own.Value, path) > depthIn(l.base.Value, path) {
		return l.own.Field(path...)
	}
	return l.base.Field(path...)
}

// depthIn counts the steps of a path that a value has.
func depthIn(value manifest.Value, path manifest.Path) int {
	for i := range path {
		if value = value.At(path[i : i+1]); !value.IsSet() {
			return i
		}
	}
	return len(path)
}

func (g *generation) applicationsOf(index int, b branch, sets []parameters) ([]application, *fault) {
	layers := templateOf(g.spec, b)
	template := g.asApplication(layers.value())
	var applications []application
	for _, p := range sets {
		a := application{Value: template, Branch: index, From: p.from, IsGuess: p.isGuess}
		f := g.fill(&a, layers, p)
		if f == nil {
			f = g.patch(&a, p)
		}
		if f != nil && f.isDoubtful {
			continue
		}
		if f != nil {
			return nil, f
		}
		if g.size += a.Value.Size() + len(a.Patch.Text); g.size > maxSetBytes {
			return nil, pastLimit(layers.base, "it gives more than %d MiB of Applications", maxSetBytes>>20)
		}
		applications = append(applications, a)
	}
	return applications, nil
}

// asApplication keeps those fields of a template that an Application takes from it.
func (g *generation) asApplication(template manifest.Value) manifest.Value {
	var b manifest.Builder
	put := func(key string, value manifest.Value) {
		if value.IsSet() {
			b.Key(key)
			b.Value(value)
		}
	}
	top := b.Open(manifest.Map)
	put("apiVersion", manifest.StringValue(argo.Group+"/v1alpha1"))
	put("kind", manifest.StringValue("Application"))
	b.Key("metadata")
	metadata := b.Open(manifest.Map)
	put("name", template.Get("metadata", "name"))
	put("namespace", manifest.StringValue(g.Namespace))
	for _, key := range []string{"labels", "annotations", "finalizers"} {
		put(key, template.Get("metadata", key))
	}
	b.Close(metadata)
	put("spec", template.Get("spec"))
	b.Close(top)
	return b.Finish()
}

// fill templates an Application. For a set with no parameters the controller leaves it as it is, without a finalizer.
func (g *generation) fill(a *application, layers layered, p parameters) *fault {
	if len(p.values) == 0 {
		return nil
	}
	var b manifest.Builder
	if path, f := g.write(&b, a.Value, p); f != nil {
		return f.at(layers.field(path), p)
	}
	a.Value = b.Finish()
	finalizers := manifest.Path{"metadata", "finalizers"}
	if a.Value.At(finalizers).Len() == 0 && !g.spec.Get("syncPolicy", "preserveResourcesOnDeletion").IsTrue() {
		list, _ := manifest.ValueOf([]any{resourcesFinalizer}) // It is JSON.
		a.Value = a.Value.With(finalizers, list)
	}
	return nil
}
