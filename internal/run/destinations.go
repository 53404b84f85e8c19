package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/run/config"
)

// A destination decides which applications a target has, and with which values. So an edit to it can take objects out of
// the audit while all the paths stay.

// delivery holds the objects that are deployed to one cluster.
type delivery map[manifest.Identity]*manifest.Object

// droppedDestination returns a drop if an earlier target had a cluster that none gets alike any more, in today's files.
// Now is its successor, if it has one.
func (j *Job) droppedDestination(ctx context.Context, then config.Target, now *config.Target, later []config.Target) ([]drop, error) {
	d := drop{removed: then.Name, field: "destination"}
	if now != nil {
		d = drop{target: now.Name, field: "destination"}
		if then.Destination != nil {
			later = []config.Target{*now}
		}
		unedited := *now
		unedited.Name, unedited.Destination = then.Name, then.Destination
		then = unedited
	}
	hasDestination := func(t config.Target) bool { return t.Destination != nil }
	if j.NoFollow || now != nil && haveOneDestination(then, *now) || !hasDestination(then) && !slices.ContainsFunc(later, hasDestination) {
		return nil, nil
	}
	was, err := j.deliveries(ctx, then)
	if err != nil {
		return nil, err
	}
	is, err := j.deliveries(ctx, later...)
	if err != nil {
		return nil, err
	}
	for _, cluster := range was {
		for _, o := range cluster.lostTo(is) {
			d.objects = append(d.objects, o.Label())
			d.files = append(d.files, o.Origin.Start().File)
		}
	}
	if len(d.objects) == 0 {
		return nil, nil
	}
	slices.Sort(d.objects)
	slices.Sort(d.files)
	return []drop{d}, nil
}

// haveOneDestination reports whether two targets stand for one cluster, or both for none.
func haveOneDestination(a, b config.Target) bool {
	if a.Destination == nil || b.Destination == nil {
		return a.Destination == b.Destination
	}
	return destinationOf(a).Equal(destinationOf(b).Cluster)
}

// destinationLikeness is 1 if a target that is renamed keeps its destination, and else 0.
func destinationLikeness(then, now config.Target) int {
	if then.Name = now.Name; haveOneDestination(then, now) {
		return 1
	}
	return 0
}

// deliveries returns one for each cluster of the targets, from those of their paths that exist.
func (j *Job) deliveries(ctx context.Context, targets ...config.Target) ([]delivery, error) {
	var all []delivery
	for _, t := range targets {
		t.Paths = j.readable(t.Paths)
		t.Snapshots = j.readable(t.Snapshots)
		t.Charts = keep(t.Charts, func(c config.Chart) bool { return j.isReadable(c.Path) && len(j.readable(c.Values)) == len(c.Values) })
		listing, err := j.list(ctx, t)
		if err != nil {
			return nil, err
		}
		clusters, err := j.divideByDeployers(ctx, t, listing)
		if err != nil {
			return nil, err
		}
		for _, c := range clusters {
			deployed := delivery{}
			for _, o := range keep(c.Input.Objects, isOfApplication) {
				deployed[o.Identity()] = o
			}
			all = append(all, deployed)
		}
	}
	return all, nil
}

// lostTo returns the objects that the most similar of some clusters lacks, or has in another form.
func (d delivery) lostTo(others []delivery) []*manifest.Object {
	lost := make([][]*manifest.Object, len(others)+1)
	for i, other := range append(slices.Clip(others), nil) {
		for id, o := range d {
			if other[id] == nil || inventory.Differ(o, other[id]) {
				lost[i] = append(lost[i], o)
			}
		}
	}
	return slices.MinFunc(lost, func(a, b []*manifest.Object) int { return cmp.Compare(len(a), len(b)) })
}
