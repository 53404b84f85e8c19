package kustomize

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A resource is one source document on its way through a build. A base that two overlays use gives two.
type resource struct {
	// source is the document, or the generator's entry.
	source    node
	generator *generator
	// file holds the source.
	file *file
	// template is set if a chart gave the source.
	template *manifest.Templated
	// ids are the identities that it has had, oldest first.
	ids []resid.ResId
	// metadata holds its labels and annotations, by which later steps may select it.
	metadata manifest.Value
	// steps are those that were aimed at it, in order.
	steps   []step
	deleted bool
}

// idOf builds the identity by hand because resid's constructors consult the global schema.
func idOf(object manifest.Value) resid.ResId {
	group, version := resid.ParseGroupVersion(object.Get("apiVersion").Str())
	return resid.ResId{
		Gvk:  resid.Gvk{Group: group, Version: version, Kind: object.Get("kind").Text()},
		Name: object.Get("metadata", "name").Text(), Namespace: object.Get("metadata", "namespace").Text(),
	}
}

func (r *resource) id() resid.ResId { return r.ids[len(r.ids)-1] }

func (r *resource) was(id resid.ResId) bool { return slices.ContainsFunc(r.ids, id.Equals) }

func (r *resource) label() string { return manifest.Label(r.id().Kind, r.id().Namespace, r.id().Name) }

// isLocal reports whether the build leaves r out of its output.
func (r *resource) isLocal() bool {
	local := r.metadata.Get("annotations", konfig.IgnoredByKustomizeAnnotation)
	return local.IsSet() && local.Text() != "false"
}

// merge adds pairs to the labels or annotations.
func (r *resource) merge(field string, pairs manifest.Value) {
	for key, value := range pairs.Entries() {
		if !value.IsSet() {
			value = manifest.Value{}
		}
		r.metadata = r.metadata.With(manifest.Path{field, key}, value)
	}
}

// A selector is the target of a patch or a replacement.
type selector struct {
	kind string
	ids  *types.SelectorRegex
	// pairs holds the selectors of "labels" and "annotations".
	pairs map[string]labels.Selector
}

// newSelector compiles s. One that is invalid, and so fails the build, selects nothing.
func newSelector(s types.Selector) *selector {
	ids, err := types.NewSelectorRegex(&s)
	if err != nil {
		return &selector{}
	}
	pairs := map[string]labels.Selector{}
	for field, text := range map[string]string{"labels": s.LabelSelector, "annotations": s.AnnotationSelector} {
		if text != "" {
			if pairs[field], err = labels.Parse(text); err != nil {
				return &selector{}
			}
		}
	}
	return &selector{kind: s.Kind, ids: ids, pairs: pairs}
}

// matches reports whether s selects r under the name and namespace of any of ids.
func (s *selector) matches(r *resource, ids ...resid.ResId) bool {
	if s == nil || s.ids == nil || !s.ids.MatchGvk(r.id().Gvk) ||
		!slices.ContainsFunc(ids, func(id resid.ResId) bool { return s.ids.MatchName(id.Name) }) ||
		!slices.ContainsFunc(ids, func(id resid.ResId) bool { return s.ids.MatchNamespace(id.EffectiveNamespace()) }) {
		return false
	}
	for field, selector := range s.pairs {
		set := labels.Set{}
		for key, value := range r.metadata.Get(field).Entries() {
			set[key] = value.Text()
		}
		if !selector.Matches(set) {
			return false
		}
	}
	return true
}

// A plan follows the resources of a build through its steps.
type plan struct {
	tree      *tree
	resources []*resource
	// unaimed are the steps that found no resource, and twins the resources whose identity an earlier one had.
	unaimed []step
	twins   [][2]*resource
}

// accumulate mirrors kustomize: resources, generators, components, then transformers. A Component works on the
// resources of its parent, and any other kustomization starts with none. The namespace is that of the nearest
// kustomization above k that has one.
func (p *plan) accumulate(k *Kustomization, resources []*resource, namespace string) []*resource {
	namespace = cmp.Or(k.spec.Namespace, namespace)
	for _, r := range k.resources {
		if r.dir != nil {
			resources = append(resources, p.accumulate(r.dir, nil, namespace)...)
			continue
		}
		for _, source := range objects(r.file.documents()) {
			resources = append(resources, &resource{
				source: source, file: r.file, ids: []resid.ResId{idOf(source.Value)}, metadata: source.Get("metadata"),
			})
		}
	}
	resources = append(resources, p.tree.rendered(k, namespace)...)
	for _, g := range k.generators {
		if g.amends {
			p.run(g, resources)
			continue
		}
		resources = append(resources, &resource{
			source: g.entry, generator: g, file: k.file, ids: []resid.ResId{g.id},
			metadata: g.entry.field("options").Value, steps: []step{g},
		})
	}
	seen := make(map[resid.ResId]*resource, len(resources))
	for _, r := range resources {
		if first := seen[r.id()]; first != nil {
			p.twins = append(p.twins, [2]*resource{first, r})
		}
		seen[r.id()] = r
	}
	for _, r := range k.components {
		if r.dir != nil {
			resources = p.accumulate(r.dir, resources, namespace)
		}
	}
	for _, s := range k.steps {
		p.run(s, resources)
		resources = slices.DeleteFunc(resources, func(r *resource) bool { return r.deleted })
	}
	return resources
}

func (p *plan) run(s step, resources []*resource) {
	aimed := false
	for _, r := range resources {
		if s.apply(r) {
			r.steps, aimed = append(r.steps, s), true
		}
	}
	if !aimed {
		p.unaimed = append(p.unaimed, s)
	}
}
