package usage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// noValue names the row of all that does not have the label.
const noValue = "(none)"

// A grouping gathers a target's charges by the value of a label.
type grouping struct {
	label string
	// objects are by Kind/namespace/name, which kinds of two API groups can share.
	objects map[string][]*manifest.Object
	// concealer is nil if no value of a Secret was filled into an object.
	concealer *manifest.Concealment
	rows      map[string]*row
	listed    map[listedGap]bool
}

// A listedGap is one that a row has. A gap of the whole target comes once from each namespace.
type listedGap struct {
	row, message, file string
}

func byLabel(r *finding.Report, charges []finding.Charge, opts Options) []*row {
	g := grouping{
		label: opts.GroupBy, objects: map[string][]*manifest.Object{}, concealer: manifest.Concealer(r.Objects...),
		rows: map[string]*row{}, listed: map[listedGap]bool{},
	}
	for _, o := range r.Objects {
		g.objects[o.Label()] = append(g.objects[o.Label()], o)
	}
	chargesIn := map[string][]finding.Charge{}
	for _, charge := range charges {
		chargesIn[charge.Namespace] = append(chargesIn[charge.Namespace], charge)
	}
	for i := range r.Reservations {
		namespace := &r.Reservations[i]
		g.addNamespace(namespace, chargesIn[namespace.Namespace], opts.Figure)
	}
	return slices.Collect(maps.Values(g.rows))
}

func (g grouping) addNamespace(namespace *finding.Reservation, charges []finding.Charge, figure finding.Figure) {
	ofNamespace := g.valueOfNamespace(namespace.Namespace)
	present := map[string]bool{ofNamespace: true}
	rest := figureOf(namespace, figure)
	for _, charge := range charges {
		value := cmp.Or(g.valueOf(charge.Object), ofNamespace)
		amounts := sumsOf(charge.Figures[figure])
		g.row(value).sums.add(amounts)
		rest.subtract(amounts)
		present[value] = true
	}
	// What is left are the counts of other objects, such as ConfigMaps.
	g.row(ofNamespace).sums.add(rest)

	for _, gap := range namespace.Incomplete {
		isConfined := false
		for _, cause := range g.objects[manifest.WithoutPart(gap.Resource)] {
			if cause.Namespace == namespace.Namespace {
				g.addGap(cmp.Or(g.valueOf(cause), ofNamespace), gap)
				isConfined = gap.Declared || cause.Declared || podOf(cause.Value).IsSet()
			}
		}
		// What a workload lacks is missing only from its own row. Any other gap may hide pods of each row in the namespace.
		if !isConfined {
			for value := range present {
				g.addGap(value, gap)
			}
		}
	}
}

func (g grouping) row(value string) *row {
	if g.rows[value] == nil {
		g.rows[value] = &row{name: value, sums: sums{}}
	}
	return g.rows[value]
}

func (g grouping) addGap(value string, gap manifest.Gap) {
	if listed := (listedGap{value, gap.Message, gap.Location.File}); !g.listed[listed] {
		g.listed[listed] = true
		r := g.row(value)
		r.gaps = append(r.gaps, gap)
	}
}

func (g grouping) valueOfNamespace(name string) string {
	for _, o := range g.objects[manifest.Label("Namespace", "", name)] {
		if o.Type() == "Namespace" {
			return cmp.Or(g.valueIn(o.Value), noValue)
		}
	}
	return noValue
}

// valueOf returns the label of an object, or else of its pods, or "". A part has those of its custom resource.
func (g grouping) valueOf(o *manifest.Object) string {
	o = cmp.Or(o.Instance(), o)
	if o.ResemblesSecret() {
		return ""
	}
	return cmp.Or(g.valueIn(o.Value), g.valueIn(podOf(o.Value)))
}

func (g grouping) valueIn(holder manifest.Value) string {
	value := holder.Get("metadata", "labels", g.label)
	switch {
	case !value.IsSet() || value.HoldsPending():
		return ""
	case g.concealer != nil:
		return g.concealer.Replace(value.Text())
	default:
		return value.Text()
	}
}

// podOf returns a workload's pod template, or a Pod itself. Kinds nest it under different fields of their spec.
func podOf(v manifest.Value) manifest.Value {
	if v.Get("spec", "containers").IsSet() {
		return v
	}
	for name, field := range v.Entries() {
		if name == "metadata" || name == "status" {
			continue
		}
		if pod := podOf(field); pod.IsSet() {
			return pod
		}
	}
	return manifest.Value{}
}
