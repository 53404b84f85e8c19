package references

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// checkMissing reports the sources and dependencies that nothing in a whole cluster can hold.
func (c *cluster) checkMissing(sources *artifact.Sources, blind *blindSpots) {
	lacks := make([]lack, len(c.owners))
	for i, owner := range c.owners {
		lacks[i] = c.lackOf(owner, sources)
		blind.waitsFor(owner, lacks[i].sources)
	}
	// Many owners may lack one source through the same include, generator or HelmChart.
	reported := map[[2]manifest.Identity]bool{}
	check := func(owner *derive.Result, ref toolkit.Reference, relation string) (isMissing bool) {
		if !c.isAbsent(ref.Identity) || blind.mayHold(ref.Identity, owner) {
			return false
		}
		if pair := [2]manifest.Identity{ref.At.Object.Identity(), ref.Identity}; !reported[pair] {
			reported[pair] = true
			warn(owner, ref, notInTarget(ref, relation)+c.hint(ref), "")
		}
		return true
	}
	for i, owner := range c.owners {
		for _, ref := range lacks[i].sources {
			if check(owner, ref, "has the source") {
				dropNotes(owner, lacks[i].names...)
			}
		}
		for _, ref := range dependenciesOf(owner.Parent) {
			if ref.Namespace != toolkit.System || ref.Name != toolkit.System {
				check(owner, ref, "depends on")
			}
		}
	}
}

// dependenciesOf returns the items of dependsOn, which name objects of the owner's own kind.
func dependenciesOf(owner *manifest.Object) []toolkit.Reference {
	var refs []toolkit.Reference
	for item := range manifest.FieldOf(owner, "spec", "dependsOn").Elements() {
		if name := item.Get("name"); name.IsSet() {
			namespace := cmp.Or(item.Get("namespace").Str(), owner.Namespace)
			refs = append(refs, toolkit.Reference{At: item, Identity: manifest.Identity{Type: owner.Type(), Namespace: namespace, Name: name.Text()}})
		}
	}
	return refs
}

// isAbsent reports whether an object is not in the cluster, whatever the variables that are not known turn out to be.
func (c *cluster) isAbsent(id manifest.Identity) bool {
	mayBe := func(written, wanted string) bool { return written == wanted || manifest.IsPlaceholder(written) }
	mayBeIt := func(o *manifest.Object) bool { return mayBe(o.Namespace, id.Namespace) && mayBe(o.Name, id.Name) }
	return !isVague(id) && c.get(id) == nil && !slices.ContainsFunc(c.shelf(id.Type).vague, mayBeIt)
}

// A lack is the sources that an owner needs and the target does not have.
type lack struct {
	sources []toolkit.Reference
	// names are those of the references on the way to them, where the owner's deriver has left a note.
	names []manifest.Field
}

func (c *cluster) lackOf(owner *derive.Result, sources *artifact.Sources) lack {
	if isComplete(owner) {
		return lack{}
	}
	at, asked := sourceOf(owner.Parent)
	names := []manifest.Field{at.Field("name")}
	if id := toolkit.SourceReference(at).Identity; id.Type == toolkit.HelmChart && c.get(id) != nil {
		at, asked = sourceOf(c.get(id))
		names = append(names, at.Field("name"))
	}
	if !at.Get("name").IsSet() || manifest.IsPlaceholder(asked) {
		return lack{}
	}
	return lack{sources: sources.Lacking(c.seen, toolkit.SourceReference(at), asked), names: names}
}

// sourceOf returns the reference to the source of a Kustomization, HelmRelease or HelmChart, and the path that it wants.
func sourceOf(o *manifest.Object) (at manifest.Field, asked string) {
	spec := manifest.FieldOf(o, "spec")
	switch {
	case o.Type() == toolkit.Kustomization:
		return spec.Field("sourceRef"), spec.Get("path").Str()
	case o.Type() == toolkit.HelmChart:
		return spec.Field("sourceRef"), spec.Get("chart").Str()
	case spec.Get("chartRef").IsSet():
		return spec.Field("chartRef"), ""
	default:
		return spec.Field("chart", "spec", "sourceRef"), spec.Get("chart", "spec", "chart").Str()
	}
}

// maxSearches keeps the check linear: each search for a nearest name reads all the names of a namespace.
const maxSearches = 100

// hint returns the end of a message about a missing object, which says what may have been meant.
func (c *cluster) hint(ref toolkit.Reference) string {
	s := c.shelf(ref.Type)
	if namespaces := s.namespaces[ref.Name]; len(namespaces) > 0 {
		return fmt.Sprintf("; the namespace %q has one of that name", namespaces[0])
	}
	for _, typ := range mistakenFor(ref.Type) {
		if c.get(manifest.Identity{Type: typ, Namespace: ref.Namespace, Name: ref.Name}) != nil {
			return fmt.Sprintf("; the object of that name is of the kind %s", path.Base(typ))
		}
	}
	if c.searches++; c.searches <= maxSearches {
		if closest := suggest.Closest(ref.Name, s.names[ref.Namespace]); closest != "" {
			return fmt.Sprintf("; did you mean %q?", closest)
		}
	}
	return ""
}

func mistakenFor(typ string) []string {
	if typ == toolkit.Kustomization || typ == toolkit.HelmRelease {
		return []string{toolkit.Kustomization, toolkit.HelmRelease, toolkit.ResourceSet}
	}
	return []string{toolkit.GitRepository, toolkit.OCIRepository, toolkit.HelmRepository, toolkit.Bucket, toolkit.HelmChart}
}
