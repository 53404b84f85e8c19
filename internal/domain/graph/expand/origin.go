package expand

import (
	"slices"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/scan"
	"github.com/manifest-audit/audit/internal/manifest"
)

// origin leads from a field of an emitted object to its line in the template.
type origin struct {
	expander   *expander
	definition *manifest.Object
	template   graph.Written
	// omitted are the list items of the template that the object lacks, in order.
	omitted []manifest.Path
}

// Start implements manifest.Origin.
func (o *origin) Start() manifest.Location {
	start := o.Locate(manifest.Spot{})
	return manifest.Location{File: start.File, Line: start.Line, Note: start.Note, Source: start.Source}
}

// Locate implements manifest.Origin. All the instances of a definition ask for the same few lines, so it remembers them.
func (o *origin) Locate(spot manifest.Spot) manifest.Location {
	place := written(o.inTemplate(spot))
	return o.expander.locations.Get(keyOf(place), func() manifest.Location { return place.Object.Origin.Locate(place.Spot) })
}

func (o *origin) inTemplate(spot manifest.Spot) graph.Place {
	path := slices.Clone(spot.Path)
	for _, gone := range o.omitted {
		last := len(gone) - 1
		if len(path) <= last || !slices.Equal(path[:last], gone[:last]) {
			continue
		}
		if index, ok := path[last].(int); ok && index >= gone[last].(int) {
			path[last] = index + 1
		}
	}
	// An offset in a rendered string means nothing in the expression that made it.
	if text := o.template.Value.At(path).Str(); text == "" || scan.Has(text) {
		spot.Offset, spot.Length = 0, 0
	}
	spot.Path = o.template.Path.With(path...)
	return graph.Place{Object: o.definition, Spot: spot}
}

// written follows a place in an emitted object back to the input that it came from.
func written(place graph.Place) graph.Place {
	for {
		from, emitted := place.Object.Origin.(*origin)
		if !emitted {
			return place
		}
		place = from.inTemplate(place.Spot)
	}
}

// spotKey is a place that can be compared.
type spotKey struct {
	object         *manifest.Object
	path           string
	key            bool
	offset, length int
}

func keyOf(p graph.Place) spotKey {
	return spotKey{p.Object, p.Path.String(), p.Key, p.Offset, p.Length}
}
