package helm

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// OriginOf returns the origin of an object in the document. It locates a field at the chart's value that the field
// seems to be a copy of, and otherwise as the document's Origin does.
func (d Document) OriginOf(object manifest.Value) manifest.Origin {
	return &valuesOrigin{document: d, object: object}
}

type valuesOrigin struct {
	document Document
	object   manifest.Value
}

func (o *valuesOrigin) Start() manifest.Location { return o.document.Origin.Start() }

func (o *valuesOrigin) Locate(spot manifest.Spot) manifest.Location {
	source, found := o.sourceOf(spot.Path)
	if !found || source.place.Origin == nil {
		return o.document.Origin.Locate(spot)
	}
	spot.Path = source.path
	location := source.place.Origin.Locate(spot)
	if slices.ContainsFunc(credentials(source.place.Value, false), func(secret string) bool { return strings.Contains(location.Excerpt, secret) }) {
		location.Excerpt = ""
	}
	return location
}

// A setting is one value, with the place that sets it.
type setting struct {
	place *manifest.Object
	path  manifest.Path
}

// sourceOf returns the value that equals a field and whose keys are most like the field's, if just one is.
func (o *valuesOrigin) sourceOf(path manifest.Path) (best setting, found bool) {
	field := o.object.At(path)
	if len(path) == 0 || !field.IsSet() {
		return setting{}, false
	}
	places := o.document.places()
	bestScore := 0
	for i, place := range places {
		for _, candidate := range pathsTo(place.Value, field, nil) {
			if slices.ContainsFunc(places[:i], func(above *manifest.Object) bool { return overrides(above.Value, candidate) }) {
				continue
			}
			switch score := o.likeness(candidate, path); {
			case score > bestScore:
				best, bestScore, found = setting{place, candidate}, score, true
			case score == bestScore:
				found = false
			}
		}
	}
	return best, found
}

// pathsTo returns the path of each value within values that is the wanted one, be it quoted or not.
func pathsTo(values, wanted manifest.Value, at manifest.Path) []manifest.Path {
	if len(at) > 0 && (values.Equal(wanted) || values.IsSet() && max(values.Kind(), wanted.Kind()) < manifest.List && values.Text() == wanted.Text()) {
		return []manifest.Path{at}
	}
	var paths []manifest.Path
	for key, value := range values.Entries() {
		paths = append(paths, pathsTo(value, wanted, at.With(key))...)
	}
	for i, item := range values.Items() {
		paths = append(paths, pathsTo(item, wanted, at.With(i))...)
	}
	return paths
}

// overrides reports whether values that are laid over others hide what those have at a path. Only mappings are merged.
func overrides(values manifest.Value, path manifest.Path) bool {
	for i := range path {
		if kind := values.At(path[:i+1]).Kind(); kind != manifest.Map {
			return kind != manifest.Absent
		}
	}
	return true
}

// likeness scores a value's path as the source of a field. Equal values are common, so their last keys must be alike.
// More keys that both end in count most, and then keys that name the object or its template, as a component's do.
func (o *valuesOrigin) likeness(value, field manifest.Path) int {
	const perKey = 10
	shared := 0
	for shared < min(len(value), len(field)) && value[len(value)-1-shared] == field[len(field)-1-shared] {
		shared++
	}
	if shared == 0 && !startAlike(value[len(value)-1], field[len(field)-1]) {
		return 0
	}
	score := perKey * (1 + max(shared, 1))
	_, template, _ := strings.Cut(o.document.template, "/")
	names := strings.ToLower(template + " " + o.object.Get("metadata", "name").Text())
	for _, step := range value[:len(value)-max(shared, 1)] {
		if key, isKey := step.(string); isKey && strings.Contains(names, strings.ToLower(key)) {
			score++
		} else {
			score--
		}
	}
	return max(score, 1)
}

// startAlike reports whether two keys are as alike as replicaCount and replicas.
func startAlike(a, b any) bool {
	const length = 6
	first, _ := a.(string)
	second, _ := b.(string)
	return min(len(first), len(second)) >= length && first[:length] == second[:length]
}
