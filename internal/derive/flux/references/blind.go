package references

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// blindSpots are the places in a whole cluster where a Flux object may be that was not seen.
type blindSpots struct {
	// unbuilt are the Kustomizations and ResourceSets that were not built, or only in part. Each may hold anything, except
	// the sources that it waits for. Waiting counts them by those.
	unbuilt map[manifest.Identity][]manifest.Identity
	waiting map[manifest.Identity]int
	// releases were not rendered, and look as if they make Flux objects. Any other is taken to make none: most charts are
	// not at hand until they are fetched, and few have a Flux object.
	releases []*manifest.Object
	// graphs are kro's, and have a template of a Flux object.
	graphs []*manifest.Object
	// synced holds the namespace and name of the source and the Kustomization that each FluxInstance makes.
	synced map[[2]string]bool
}

// fluxDomain ends the API groups of Flux.
const fluxDomain = "toolkit.fluxcd.io/v"

func blindSpotsOf(outcome derive.Outcome) *blindSpots {
	b := &blindSpots{unbuilt: map[manifest.Identity][]manifest.Identity{}, waiting: map[manifest.Identity]int{}, synced: map[[2]string]bool{}}
	seen := outcome.Seen("")
	// One that has no result was passed over as a dump. A snapshot shows what its own have made.
	for _, typ := range []string{toolkit.Kustomization, toolkit.ResourceSet} {
		for _, o := range seen.Select(typ, func(o *manifest.Object) bool { return !o.Snapshot }) {
			b.unbuilt[o.Identity()] = nil
		}
	}
	for i := range outcome.Results {
		switch result := &outcome.Results[i]; {
		case result.Cluster != "":
		case result.Destination != "" || isComplete(result):
			delete(b.unbuilt, result.Parent.Identity())
		case result.Parent.Type() == toolkit.HelmRelease && mayMakeFluxObjects(result.Parent):
			b.releases = append(b.releases, result.Parent)
		}
	}
	for _, typ := range []string{"kro.run/ResourceGraphDefinition", "kro.run/Graph"} {
		b.graphs = append(b.graphs, seen.Select(typ, func(o *manifest.Object) bool { return o.Value.Get("spec").MayContain(fluxDomain) })...)
	}
	for _, o := range seen.Select(toolkit.FluxInstance, nil) {
		if sync := o.Value.Get("spec", "sync"); sync.IsSet() {
			b.synced[[2]string{o.Namespace, cmp.Or(sync.Get("name").Str(), o.Namespace)}] = true
		}
	}
	return b
}

// isComplete reports whether a result has all that its parent deploys, Secrets apart. A remote base that is not fetched
// leaves a gap.
func isComplete(result *derive.Result) bool {
	return !result.NotFollowed &&
		!slices.ContainsFunc(result.Gaps, func(gap manifest.Gap) bool { return gap.Reason != manifest.GapSecrets }) &&
		!slices.ContainsFunc(result.Problems, func(p manifest.Problem) bool { return p.Lost })
}

// mayMakeFluxObjects knows charts such as flux2-sync by their names, and those that deploy any object by their values.
func mayMakeFluxObjects(release *manifest.Object) bool {
	spec := release.Value.Get("spec")
	chart := cmp.Or(spec.Get("chart", "spec", "chart").Str(), spec.Get("chartRef", "name").Str())
	return strings.HasPrefix(path.Base(chart), "flux") || spec.Get("values").MayContain(fluxDomain)
}

// waitsFor notes that an owner cannot be built until some sources are there.
func (b *blindSpots) waitsFor(owner *derive.Result, sources []toolkit.Reference) {
	id := owner.Parent.Identity()
	if _, isUnbuilt := b.unbuilt[id]; !isUnbuilt {
		return
	}
	for _, source := range sources {
		b.unbuilt[id] = append(b.unbuilt[id], source.Identity)
		b.waiting[source.Identity]++
	}
}

// mayHold reports whether something may hold an object that the asker waits for. The asker itself cannot.
func (b *blindSpots) mayHold(id manifest.Identity, asker *derive.Result) bool {
	others := len(b.unbuilt) - b.waiting[id]
	if awaited, isUnbuilt := b.unbuilt[asker.Parent.Identity()]; isUnbuilt && !slices.Contains(awaited, id) {
		others--
	}
	namesIt := func(release *manifest.Object) bool {
		spec := release.Value.Get("spec")
		names := []string{release.Name, spec.Get("releaseName").Str(), spec.Get("targetNamespace").Str() + "-" + release.Name}
		return release != asker.Parent && (slices.Contains(names, id.Name) || spec.Get("values").MayContain(id.Name))
	}
	hasItsKind := func(graph *manifest.Object) bool { return graph.Value.MayContain(path.Base(id.Type)) }
	return others > 0 || b.synced[[2]string{id.Namespace, id.Name}] && id.Type != toolkit.HelmRelease ||
		slices.ContainsFunc(b.releases, namesIt) || slices.ContainsFunc(b.graphs, hasItsKind)
}
