package engine

import (
	"cmp"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// addDigests gives a digest to each finding that keeps an object out of the sums. A comparison then notices an edit
// behind a finding that both sides have.
func (r *run) addDigests(report *finding.Report) {
	var hiding []*finding.Finding
	for i := range report.Findings {
		if f := &report.Findings[i]; f.Digest == "" && f.Object != nil && r.engine.rules[f.Rule].Hides != "" {
			hiding = append(hiding, f)
		}
	}
	if len(hiding) == 0 {
		return
	}
	counted := fullyCounted(report.Reservations)
	dependents := dependentsOf(report.Objects)
	digests := map[*manifest.Object]string{}
	for _, f := range hiding {
		o := f.Object
		if counted[o.Label()] {
			continue
		}
		if digests[o] == "" {
			digests[o] = digestOf(slices.Concat([]*manifest.Object{o}, dependents[o.Label()], dependents[definedKind(o)]))
		}
		f.Digest = digests[o]
	}
}

// fullyCounted returns the labels of the contributors that leave no gap. A pod that will be refused is one of them.
func fullyCounted(rows []finding.Reservation) map[string]bool {
	counted := map[string]bool{}
	for _, row := range rows {
		for _, c := range row.Contributors {
			counted[manifest.WithoutPart(c.Resource)] = true
		}
		for _, gap := range row.Incomplete {
			delete(counted, manifest.WithoutPart(gap.Resource))
		}
	}
	return counted
}

// dependentsOf lists each object under its kind, and each autoscaler under the label of what it scales.
func dependentsOf(objects []*manifest.Object) map[string][]*manifest.Object {
	dependents := map[string][]*manifest.Object{}
	for _, o := range objects {
		kind := cmp.Or(o.Value.Get("metadata", "labels", "apps.cozystack.io/application.kind").Str(), o.KindName())
		dependents[kind] = append(dependents[kind], o)
		if scaled := o.Scaled(); scaled != "" {
			dependents[scaled] = append(dependents[scaled], o)
		}
	}
	return dependents
}

// definedKind returns the kind whose instances cannot be counted without o, or "".
func definedKind(o *manifest.Object) string {
	switch spec := o.Value.Get("spec"); o.Kind {
	case "ResourceGraphDefinition":
		return spec.Get("schema", "kind").Str()
	case "Reservation":
		return spec.Get("kind").Str()
	case "ApplicationDefinition":
		return spec.Get("application", "kind").Str()
	case "CustomResourceDefinition":
		return spec.Get("names", "kind").Str()
	}
	return ""
}

// digestOf depends neither on the order of the objects nor on that of their keys.
func digestOf(objects []*manifest.Object) string {
	texts := make([]string, len(objects))
	for i, o := range objects {
		sorted, _ := manifest.ValueOf(o.WithoutSecrets().Any()) // What Any returns always converts.
		texts[i] = sorted.String()
	}
	slices.Sort(texts)
	return manifest.Digest(texts...)
}
