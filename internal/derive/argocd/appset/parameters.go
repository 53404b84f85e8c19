package appset

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dario.cat/mergo"
)

// parameters are one set of them. Their values have the Go types that the controller's have, since templates can tell:
// a number is a float64, and labels and templated values are a map[string]string.
type parameters struct {
	values map[string]any
	// from says what they were made from, such as "the cluster prod".
	from string
	// isGuess says that they come from in-cluster, when no cluster is known.
	isGuess bool
}

// flattened returns each scalar as text, under its keys and indexes joined by dots.
func flattened(values map[string]any) map[string]string {
	flat := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		flattenInto(flat, key, values[key])
	}
	return flat
}

func flattenInto(flat map[string]string, name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			flattenInto(flat, name+"."+key, value[key])
		}
	case map[string]string:
		for key, text := range value {
			flat[name+"."+key] = text
		}
	case []any:
		for i, item := range value {
			flattenInto(flat, name+"."+strconv.Itoa(i), item)
		}
	default:
		flat[name] = fmt.Sprint(value)
	}
}

func widened(texts map[string]string) map[string]any {
	values := make(map[string]any, len(texts))
	for key, text := range texts {
		values[key] = text
	}
	return values
}

// mergedDeeply returns base with the values of winner, and shares no map with either.
func mergedDeeply(base, winner map[string]any) (map[string]any, error) {
	merged := copyFor(base, winner)
	err := mergo.Merge(&merged, copyFor(winner, nil), mergo.WithOverride)
	return merged, err
}

// copyFor copies the maps of a value, and widens those of strings that could not take what other has in their place.
func copyFor(values, other map[string]any) map[string]any {
	copied := make(map[string]any, len(values))
	for key, value := range values {
		counterpart, isWide := other[key].(map[string]any)
		switch value := value.(type) {
		case map[string]any:
			copied[key] = copyFor(value, counterpart)
		case map[string]string:
			copied[key] = maps.Clone(value)
			if isWide {
				copied[key] = widened(value)
			}
		default:
			copied[key] = value
		}
	}
	return copied
}

var notInName = regexp.MustCompile(`[^a-z0-9.-]`)

// normalize makes a text fit to be the name of an object.
func normalize(text string) string {
	const longestName = 253
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), longestName)], "-.")
}
