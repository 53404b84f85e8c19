package argocd

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// compareOwners puts the Application that wins last.
func compareOwners(a, b *manifest.Object) int {
	if a.Kind == b.Kind && a.Type() == argo.Application {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	}
	return derive.CompareOwners(a, b)
}

// A rivalry is between the Application whose copies count and one whose copies do not.
type rivalry struct{ winner, loser *manifest.Object }

// shareOut keeps one application's copy of each object that several deploy to a cluster, and reports each that loses.
func shareOut(in *manifest.Input, scopes argo.Scopes) {
	identityOf := func(o *manifest.Object) (manifest.Identity, bool) {
		id, owner := o.Identity(), o.Derivation.Parent
		if scopes.Of(o) == argo.ClusterScoped {
			id.Namespace = ""
		}
		return id, owner != nil && owner.Type() == argo.Application && o.Name != "" && o.Kindless == "" && !o.IfAbsent
	}
	winners := map[manifest.Identity]int{}
	for i, o := range in.Objects {
		id, isOwned := identityOf(o)
		if k, seen := winners[id]; isOwned && (!seen || compareOwners(in.Objects[k].Derivation.Parent, o.Derivation.Parent) <= 0) {
			winners[id] = i
		}
	}
	objects := slices.Clone(in.Objects)
	var rivalries []rivalry
	shared := map[rivalry][]*manifest.Object{}
	for i, o := range in.Objects {
		id, isOwned := identityOf(o)
		if !isOwned || objects[winners[id]].Derivation.Parent == o.Derivation.Parent {
			continue
		}
		kept := objects[winners[id]]
		objects[winners[id]] = kept.StandingFor(o)
		objects[i] = nil
		// Argo CD tracks neither CRDs nor hooks.
		if o.Type() == manifest.CRDType || argo.IsHook(o) || argo.IsHook(kept) {
			continue
		}
		pair := rivalry{kept.Derivation.Parent, o.Derivation.Parent}
		if shared[pair] == nil {
			rivalries = append(rivalries, pair)
		}
		shared[pair] = append(shared[pair], o)
	}
	in.Objects = slices.DeleteFunc(objects, func(o *manifest.Object) bool { return o == nil })
	for _, pair := range rivalries {
		in.Problems = append(in.Problems, pair.problem(shared[pair], scopes))
	}
}

func (r rivalry) problem(objects []*manifest.Object, scopes argo.Scopes) manifest.Problem {
	first := *objects[0]
	if scopes.Of(&first) == argo.ClusterScoped {
		first.Namespace = ""
	}
	what := first.Label() + ", and take it"
	if len(objects) > 1 {
		what = fmt.Sprintf("%s and %d more, and take them", first.Label(), len(objects)-1)
	}
	return manifest.Problem{
		Rule: argo.RuleSharedResource, Object: r.winner, Owner: r.winner, Subject: r.loser.Label(), Location: manifest.NameOf(r.winner).Locate(),
		Message: fmt.Sprintf("%s and %s both deploy %s from each other at every sync", r.winner.Label(), r.loser.Label(), what),
		Related: []manifest.Related{
			{Message: "the other application", Location: manifest.NameOf(r.loser).Locate()},
			{Message: "its copy, which is not counted", Location: manifest.NameOf(objects[0]).Locate()},
		},
	}
}

// withoutNeedless drops each Namespace that Argo CD creates if there is none, where the objects or a snapshot have one.
// One that changes the labels of a snapshot's stays.
func withoutNeedless(objects, snapshots []*manifest.Object) []*manifest.Object {
	written, live := namespacesIn(objects), namespacesIn(snapshots)
	kept := make([]*manifest.Object, 0, len(objects))
	for _, o := range objects {
		if o.IfAbsent && o.Kind == "Namespace" {
			if live[o.Name] != nil {
				o = relabelled(live[o.Name], o)
			}
			if o == nil || written[o.Name] != nil {
				continue
			}
			written[o.Name] = o
		}
		kept = append(kept, o)
	}
	return kept
}

func namespacesIn(objects []*manifest.Object) map[string]*manifest.Object {
	byName := map[string]*manifest.Object{}
	for _, o := range objects {
		if o.Kind == "Namespace" && !o.IfAbsent {
			byName[o.Name] = o
		}
	}
	return byName
}

// relabelled returns the Namespace that a sync leaves, or nil if it changes no label. Argo CD applies the metadata that it
// manages on the server, so the rest stays.
// https://github.com/argoproj/argo-cd/blob/master/controller/sync_namespace.go
func relabelled(live, managed *manifest.Object) *manifest.Object {
	differs := false
	for key, value := range managed.Value.Get("metadata", "labels").Entries() {
		differs = differs || !value.Equal(live.Value.Get("metadata", "labels", key))
	}
	if !differs || managed.Derivation.Parent.Type() != argo.Application {
		return nil
	}
	merged := *managed
	merged.Origin = relabelledOrigin{managed.Origin, managed.Value, live.Origin}
	for _, field := range []string{"labels", "annotations"} {
		for key, value := range live.Value.Get("metadata", field).Entries() {
			if !managed.Value.Get("metadata", field, key).IsSet() {
				merged.Value = merged.Value.With(manifest.Path{"metadata", field, key}, value)
			}
		}
	}
	return &merged
}

// relabelledOrigin locates in the snapshot what the application does not manage.
type relabelledOrigin struct {
	manifest.Origin
	managed manifest.Value
	live    manifest.Origin
}

func (o relabelledOrigin) Locate(spot manifest.Spot) manifest.Location {
	if o.managed.At(spot.Path).IsSet() {
		return o.Origin.Locate(spot)
	}
	return o.live.Locate(spot)
}
