package report

import (
	"cmp"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// A pageOwner is an object that deploys others.
type pageOwner struct {
	pageHead
	Status, Where, Deploys, Reserves, Cause string
}

// ownersTopDown returns each cluster's tree of owners, with the largest of an owner's children first.
func ownersTopDown(r *finding.Report) ([]*finding.Owner, map[*finding.Owner]int) {
	type key struct{ target, resource string }
	byKey := make(map[key]*finding.Owner, len(r.Owners))
	sizes := make(map[*finding.Owner][]float64, len(r.Owners))
	all := make([]*finding.Owner, len(r.Owners))
	for i := range r.Owners {
		o := &r.Owners[i]
		var size sortKeys
		size.size(o.Total)
		all[i] = o
		byKey[key{o.Target, o.Resource}] = o
		sizes[o] = []float64{size.cpu, size.memory, rough(o.Total["pods"]), rough(o.Total["requests.storage"]), float64(o.Objects)}
	}
	targets := fromTheEnd(r.Targets)
	slices.SortStableFunc(all, func(a, b *finding.Owner) int {
		return cmp.Or(targets[b.Target]-targets[a.Target], slices.Compare(sizes[b], sizes[a]))
	})
	children := map[*finding.Owner][]*finding.Owner{}
	for _, o := range all {
		parent := byKey[key{o.Target, o.Parent}]
		if parent == o {
			parent = nil
		}
		children[parent] = append(children[parent], o)
	}
	return topDown(children[nil], func(o *finding.Owner) []*finding.Owner { return children[o] })
}

func pageOwners(r *finding.Report) listing[pageOwner] {
	clusters := map[string]float64{}
	for i := range r.Reservations {
		var size sortKeys
		size.size(r.Reservations[i].Total)
		clusters[r.Reservations[i].Target] += size.cpu
	}
	owners, depths := ownersTopDown(r)
	return listOf(owners, htmlRows, func(_ int, o *finding.Owner) pageOwner {
		entry := pageOwner{Where: short(fileLine(o.Location)), Deploys: sentence(deploys(o)), Cause: sentence(o.Cause)}
		entry.name(r, o.Target, o.Resource)
		entry.Names = namesOf(o.Resource)
		entry.Parent = short(o.Parent)
		entry.Depth = depths[o]
		entry.size(o.Total)
		entry.Reading = sentence(ownerReading(o))
		entry.Bar = drawBar(gauge{incomplete: !o.Complete}, clusters[o.Target], []segment{{class: string(neutral), size: entry.cpu}})
		entry.Tone = neutral
		if !o.Complete {
			entry.Tone = doubt
		}
		if !o.Followed {
			entry.Status = "not followed"
			if o.Objects > 0 {
				entry.Status = "partly followed"
			}
		}
		if all := reserves(&finding.Reservation{Complete: o.Complete, Total: o.Total}); all != reservesUnknown {
			entry.Reserves = sentence(all)
		}
		return entry
	})
}

// ownerReading returns "3 pods, cpu 1500m, memory 2Gi". It never takes what is unknown for nothing.
func ownerReading(o *finding.Owner) string {
	var parts []string
	if pods := o.Total["pods"]; nonZero("pods", pods) {
		parts = append(parts, count(int(rough(pods)), "pod"))
	}
	for _, resource := range []string{"cpu", "memory", "storage"} {
		// An application of Cozystack reserves "cpu", where a pod has "requests.cpu".
		if amount := sum(o.Total["requests."+resource], o.Total[resource]); nonZero(resource, amount) {
			parts = append(parts, resource+" "+figure(resource, amount))
		}
	}
	switch {
	case len(parts) > 0:
		return atLeast(!o.Complete) + joinSet(", ", parts...)
	case !o.Complete:
		return reservesUnknown
	case o.Objects == 0:
		return "no objects in this cluster"
	}
	return "no pods or claims"
}

// deploys returns "Deploys 4 objects, in shop and logs.", or nothing if none is seen.
func deploys(o *finding.Owner) string {
	if o.Objects == 0 {
		return ""
	}
	return joinSet(", in ", "Deploys "+atLeast(!o.Complete)+count(o.Objects, "object"), names(o.Namespaces, textRows)) + "."
}
