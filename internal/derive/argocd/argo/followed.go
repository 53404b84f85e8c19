package argo

import (
	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Followed is one installation with all that it deploys. It serves the checks that need the whole of it, which add their
// problems to its Results.
type Followed struct {
	derive.Outcome
	Clusters *Clusters
	// Snapshots returns those of a cluster.
	Snapshots func(cluster string) []*manifest.Object

	scopes map[string]Scopes
}

// Select returns a cluster's objects of one type, with their namespaces filled in. Those of its snapshots come first.
func (f *Followed) Select(cluster, typ string) []*manifest.Object {
	var objects []*manifest.Object
	if cluster != "" && f.Snapshots != nil {
		for _, o := range f.Snapshots(cluster) {
			if o.Type() == typ {
				objects = append(objects, o)
			}
		}
	}
	return append(objects, f.Seen(cluster).Select(typ, nil)...)
}

// Scopes returns those of a cluster.
func (f *Followed) Scopes(cluster string) Scopes {
	if f.scopes == nil {
		f.scopes = map[string]Scopes{}
	}
	if f.scopes[cluster] == nil {
		f.scopes[cluster] = ScopesOf(f.Select(cluster, manifest.CRDType))
	}
	return f.scopes[cluster]
}
