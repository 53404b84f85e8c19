package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// OriginOf returns the origin of an object in the document. It locates a field at the line that last set the value which the
// field is a copy of, and otherwise as the document's Origin does. That may take further renders.
func (d Document) OriginOf(object manifest.Value) manifest.Origin {
	if d.InCRDs {
		return d.Origin
	}
	return &valuesOrigin{Relayed: manifest.Relayed{Origin: d.Origin}, tracer: d.tracer, object: renderedObject{d.template, object}}
}

type valuesOrigin struct {
	manifest.Relayed
	tracer *tracer
	object renderedObject
}

func (o *valuesOrigin) Locate(spot manifest.Spot) manifest.Location {
	source, found := o.tracer.sourceOf(o.object, spot)
	if !found {
		return o.Origin.Locate(spot)
	}
	location := o.locateValue(source)
	location.ChartValue = source.Path.String()
	return location
}

func (o *valuesOrigin) locateValue(source manifest.Spot) manifest.Location {
	place := o.tracer.placeOf(source.Path)
	if place.Origin == nil {
		return o.unlocated(place, source.Path)
	}
	source.Path = source.Path[len(place.under):]
	location := place.Origin.Locate(source)
	if place.IsSecret || slices.ContainsFunc(o.tracer.secrets(), func(secret string) bool { return strings.Contains(location.Excerpt, secret) }) {
		location.Excerpt = ""
	}
	return location
}

// unlocated returns the place to report for a value in an archive, or outside the repository.
func (o *valuesOrigin) unlocated(place Place, path manifest.Path) manifest.Location {
	advice := fmt.Sprintf("to change it, set %s in the release's values", path)
	if owner := o.tracer.rendering.chart.Owner; owner != nil {
		return remote.Through(owner(), manifest.Location{File: cmp.Or(place.File, string(o.Template().RenderedFrom)), Note: advice})
	}
	location := o.Origin.Locate(manifest.Spot{})
	location.Note += "; " + advice
	return location
}

// IsRemote implements manifest.MixedOrigin.
func (o *valuesOrigin) IsRemote(spot manifest.Spot) bool {
	source, found := o.tracer.sourceOf(o.object, spot)
	if !found {
		return true
	}
	place := o.tracer.placeOf(source.Path)
	source.Path = source.Path[len(place.under):]
	holder := manifest.Object{Remote: place.IsRemote, Origin: place.Origin}
	return place.Origin == nil || holder.IsRemoteAt(source)
}

// editsOnly locates every field at its template, and an edit or a traced spot at the chart's value.
type editsOnly struct {
	manifest.Relayed
	values manifest.Origin
}

func (o editsOnly) Locate(spot manifest.Spot) manifest.Location {
	if spot.Was.Kind() == manifest.Absent && !spot.Traced {
		return o.Origin.Locate(spot)
	}
	return o.values.Locate(spot)
}
