package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A step is one transformation of a build, modelled only as far as tracing needs.
type step interface {
	// apply reports whether the step is aimed at r, and if so does to r's identity and labels what kustomize does.
	apply(r *resource) bool
	// wrote says whether and where the step writes a field of a resource that it is aimed at.
	wrote(f *field) (write, bool)
}

// A write is a place that gives a field a value.
type write struct {
	at node
	// value is what it gives. It is absent for a removal.
	value manifest.Value
	// whole says that nothing of what the field held before is left.
	whole bool
	note  string
}

// selects reports whether one of specs names the mapping keys of path in r.
func selects(specs []types.FieldSpec, r *resource, path manifest.Path) bool {
	var keys []string
	for _, step := range path {
		if key, ok := step.(string); ok {
			keys = append(keys, key)
		}
	}
	return slices.ContainsFunc(specs, func(spec types.FieldSpec) bool {
		return r.id().IsSelected(&spec.Gvk) && strings.ReplaceAll(spec.Path, "[]", "") == strings.Join(keys, "/")
	})
}

type namespaceStep struct {
	value     node
	unsetOnly bool
}

func (s *namespaceStep) apply(r *resource) bool {
	id := r.id()
	switch {
	case r.template != nil:
		return false
	case id.Kind == "Namespace" && id.Group == "":
		id.Name = s.value.Text()
	case s.unsetOnly && id.Namespace != "":
		return false
	default:
		// A cluster-scoped object gets one too, which does no harm: no rendered object is matched by namespace alone.
		id.Namespace = s.value.Text()
	}
	r.ids = append(r.ids, id)
	return true
}

func (s *namespaceStep) wrote(f *field) (write, bool) {
	sets := f.is("metadata", "namespace") || f.is("metadata", "name") && f.resource.id().Kind == "Namespace"
	return write{at: s.value, value: s.value.Value}, sets
}

type affixStep struct {
	prefix, suffix string
	// specs is nil for a kustomization's own fields.
	specs []types.FieldSpec
}

func (s *affixStep) apply(r *resource) bool {
	id := r.id()
	if slices.Contains([]string{"CustomResourceDefinition", "APIService", "Namespace"}, id.Kind) ||
		s.specs != nil && !selects(s.specs, r, manifest.Path{"metadata", "name"}) {
		return false
	}
	id.Name = s.prefix + id.Name + s.suffix
	r.ids = append(r.ids, id)
	return true
}

// wrote claims nothing: a finding about a name belongs at the object that has it, not at a prefix that all share.
func (*affixStep) wrote(*field) (write, bool) { return write{}, false }

// A pairsStep adds labels or annotations.
type pairsStep struct {
	field                string
	pairs                node
	selectors, templates bool
	specs                []types.FieldSpec
	onlySpecs            bool
}

func (s *pairsStep) apply(r *resource) bool {
	if !s.onlySpecs || selects(s.specs, r, manifest.Path{"metadata", s.field}) {
		r.merge(s.field, s.pairs.Value)
	}
	return true
}

func (s *pairsStep) wrote(f *field) (write, bool) {
	if len(f.path) < 3 {
		return write{}, false
	}
	parent := f.path[:len(f.path)-1]
	pair := s.pairs.at(f.path[len(parent)])
	inMetadata := slices.Equal(parent[len(parent)-2:], manifest.Path{"metadata", s.field})
	usual := inMetadata && (len(parent) == 2 || s.templates) ||
		s.selectors && (parent[len(parent)-1] == "matchLabels" || parent[len(parent)-1] == "selector")
	return write{at: pair, value: pair.Value}, pair.IsSet() && (usual && !s.onlySpecs || selects(s.specs, f.resource, parent))
}

type replicasStep struct {
	entry node
	name  string
	// specs is nil for a kustomization's own field, which a configuration can extend to any kind.
	specs []types.FieldSpec
}

func (s *replicasStep) apply(r *resource) bool {
	return slices.ContainsFunc(r.ids, func(id resid.ResId) bool { return id.Name == s.name })
}

func (s *replicasStep) wrote(f *field) (write, bool) {
	count := s.entry.field("count")
	if s.specs != nil {
		return write{at: count, value: count.Value}, selects(s.specs, f.resource, f.path)
	}
	builtin := slices.Contains([]string{"Deployment", "ReplicationController", "ReplicaSet", "StatefulSet"}, f.resource.id().Kind)
	configured := count.Equal(f.value) && !f.resource.source.At(f.path).Equal(f.value)
	return write{at: count, value: count.Value}, f.is("spec", "replicas") && (builtin || configured)
}

type imageStep struct{ entry node }

func (*imageStep) apply(*resource) bool { return true }

// wrote goes by the result: the entry set an image that has every part that the entry gives.
func (s *imageStep) wrote(f *field) (write, bool) {
	if len(f.path) == 0 || f.path[len(f.path)-1] != "image" {
		return write{}, false
	}
	rest, digest, _ := strings.Cut(f.value.Str(), "@")
	name, tag := rest, ""
	if colon := strings.LastIndex(rest, ":"); colon > strings.LastIndex(rest, "/") {
		name, tag = rest[:colon], rest[colon+1:]
	}
	if !s.entry.field("newName").IsSet() && s.entry.field("name").Text() != name {
		return write{}, false
	}
	var at node
	for _, part := range [][2]string{{"newName", name}, {"digest", digest}, {"newTag", tag}} {
		if given := s.entry.field(part[0]); given.IsSet() {
			if at = given; given.Text() != part[1] {
				return write{}, false
			}
		}
	}
	return write{at: at, value: f.value}, at.IsSet()
}
