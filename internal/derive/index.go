package derive

import (
	"cmp"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// An index holds the objects that are known at the start of a round.
type index struct {
	start Start
	nodes []*node
	// shelves holds every copy, the one that wins last. winners holds that one for each identity.
	shelves func() map[shelf][]held
	winners func() map[key]held
	charts  once.Map[string, chartView]
}

type shelf struct{ cluster, typ string }

// held is an object with the node that deploys it, if any.
type held struct {
	*manifest.Object
	owner *node
}

// newIndex returns an index that is filled on first use. The nodes' results may be replaced only after that.
func newIndex(start Start) *index {
	known := &index{start: start}
	known.shelves = sync.OnceValue(known.shelve)
	known.winners = sync.OnceValue(func() map[key]held {
		winners := map[key]held{}
		for at, copies := range known.shelves() {
			for _, o := range copies {
				id := known.keyAs(at, o.Object)
				if _, taken := winners[id]; !taken || !o.Snapshot {
					winners[id] = o
				}
			}
		}
		return winners
	})
	return known
}

func (known *index) shelve() map[shelf][]held {
	shelves := map[shelf][]held{}
	add := func(objects []*manifest.Object, owner *node) {
		for _, o := range objects {
			at := shelf{owner.destination(), o.Type()}
			shelves[at] = append(shelves[at], held{o, owner})
		}
	}
	add(known.start.Objects, nil)
	byOwner := func(a, b *node) int { return CompareOwners(a.parent, b.parent) }
	for _, n := range slices.SortedStableFunc(slices.Values(known.nodes), byOwner) {
		add(n.result.Objects, n)
	}
	add(known.start.Overrides, nil)
	return shelves
}

// CompareOwners orders parents by kind, namespace and name. Of two that deploy one identity, the later wins.
func CompareOwners(a, b *manifest.Object) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func (known *index) keyOf(cluster string, o *manifest.Object) key {
	return known.keyAs(shelf{cluster, o.Type()}, o)
}

func (known *index) keyAs(at shelf, o *manifest.Object) key {
	if o.Name == "" || o.APIVersion == "" {
		return key{cluster: at.cluster, only: o}
	}
	return key{cluster: at.cluster, Identity: manifest.Identity{Type: at.typ, Namespace: known.namespaceOf(o), Name: o.Name}}
}

func (known *index) namespaceOf(o *manifest.Object) string {
	if inventory.KnownClusterScoped(o.Group(), o.Kind) {
		return ""
	}
	return cmp.Or(o.Namespace, known.start.Namespace)
}

// placed returns a copy of an object with its namespace filled in.
func (known *index) placed(o *manifest.Object) *manifest.Object {
	placed := *o
	if o.APIVersion != "" {
		placed.Namespace = known.namespaceOf(o)
	}
	return &placed
}

// A chartView is what charts can tell about a cluster, with the APIs that each node's own CRDs add.
type chartView struct {
	helm.Cluster
	// owners holds the node, or nil, for each of CustomAPIs.
	owners []*node
}

// clusterFor leaves out the node's own CRDs. A chart that makes a CRD only if there is none would never settle otherwise.
func (known *index) clusterFor(cluster string, asker *node) helm.Cluster {
	view := known.charts.Get(cluster, func() chartView {
		var view chartView
		if cluster != "" && known.start.Snapshots != nil {
			view.Cluster = ClusterOf(known.start.Snapshots(cluster))
			view.owners = make([]*node, len(view.CustomAPIs))
		}
		view.KubeVersion = cmp.Or(view.KubeVersion, serverVersion(func(typ string) []*manifest.Object { return known.all(cluster, typ) }))
		for _, crd := range known.shelves()[shelf{cluster, manifest.CRDType}] {
			apis := helm.APIsOf([]*manifest.Object{crd.Object})
			view.CustomAPIs = append(view.CustomAPIs, apis...)
			view.owners = append(view.owners, slices.Repeat([]*node{crd.owner}, len(apis))...)
		}
		return view
	})
	if asker == nil || !slices.Contains(view.owners, asker) {
		return view.Cluster
	}
	others := helm.Cluster{KubeVersion: view.KubeVersion}
	for i, api := range view.CustomAPIs {
		if view.owners[i] != asker {
			others.CustomAPIs = append(others.CustomAPIs, api)
		}
	}
	return others
}

// all returns the copy that wins of each object of a type.
func (known *index) all(cluster, typ string) []*manifest.Object {
	at := shelf{cluster, typ}
	var objects []*manifest.Object
	for _, o := range known.shelves()[at] {
		if known.winners()[known.keyAs(at, o.Object)].Object == o.Object {
			objects = append(objects, o.Object)
		}
	}
	return objects
}
