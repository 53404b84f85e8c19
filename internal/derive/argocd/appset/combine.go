package appset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// child returns the sets of an item of a matrix or merge, whose generator is first templated with some parameters.
func (g *generation) child(item manifest.Field, with parameters) ([]parameters, *fault) {
	generators := generatorsIn(item)
	if len(generators) != 1 {
		return nil, invalid(item, "a template leaves this item with %d generators", len(generators))
	}
	generator, f := g.interpolated(generators[0], with)
	if f != nil {
		return nil, f
	}
	// The controller reads the selector as it was written.
	return g.selected(generator, item.Field("selector"))
}

// interpolated templates a generator. Its values, and those of the generators within it, stay as they are if they need a
// parameter that p lacks, which may be one of their own.
// https://github.com/argoproj/argo-cd/blob/master/applicationset/utils/utils.go (RenderGeneratorParams)
func (g *generation) interpolated(generator manifest.Field, p parameters) (manifest.Field, *fault) {
	if len(p.values) == 0 {
		return generator, nil
	}
	depth := len(generator.Path)
	var allValues []manifest.Field
	for _, holder := range generatorsBelow(generator, []string{clustersKind, gitKind}) {
		values := holder.Field("values")
		allValues = append(allValues, values)
		generator.Value = generator.With(values.Path[depth:], manifest.Value{})
	}
	var f *fault
	if generator.Value, f = g.value(generator, p); f != nil {
		return generator, f
	}
	for _, values := range allValues {
		for key := range values.Entries() {
			value := values.Field(key)
			text, f := g.filledIfKnown(value, p)
			if f != nil {
				return generator, f
			}
			generator.Value = generator.With(value.Path[depth:], manifest.StringValue(text))
		}
	}
	return generator, nil
}

// filledIfKnown returns a Go template as it is written if it names a parameter that p lacks.
func (g *generation) filledIfKnown(value manifest.Field, p parameters) (string, *fault) {
	out, f := g.text(value.Str(), p, "missingkey=error")
	switch {
	case f == nil:
		return out.Text, nil
	case strings.Contains(f.Cause, "map has no entry for key") || strings.Contains(f.Cause, "can't evaluate field"):
		return value.Str(), nil
	}
	return "", f.at(value, p)
}

// https://github.com/argoproj/argo-cd/blob/master/applicationset/generators/matrix.go
func (g *generation) matrix(generator manifest.Field) ([]parameters, *fault) {
	waits := g.waits
	firsts, f := g.child(generator.Field("generators", 0), parameters{})
	// With sets that are not final, the second generator could ask for a repository that nothing needs.
	if f != nil || g.waits > waits {
		return nil, f
	}
	var sets []parameters
	for _, first := range firsts {
		seconds, f := g.child(generator.Field("generators", 1), first)
		if f != nil {
			return nil, f.doubtIf(first.isGuess)
		}
		if len(sets)+len(seconds) > maxSets {
			return nil, tooManySets(generator)
		}
		for _, second := range seconds {
			p := parameters{from: first.from + " with " + second.from, isGuess: first.isGuess || second.isGuess}
			var err error
			if p.values, err = g.product(first.values, second.values); err != nil {
				return nil, invalid(generator, "%v, for %s", err, p.from).doubtIf(p.isGuess)
			}
			sets = append(sets, p)
		}
	}
	return sets, nil
}

func (g *generation) product(first, second map[string]any) (map[string]any, error) {
	if g.isGo {
		return mergedDeeply(second, first)
	}
	values := make(map[string]any, len(first)+len(second))
	for name, value := range first {
		values[name] = fmt.Sprint(value)
	}
	var clashes []string
	for name, value := range second {
		text := fmt.Sprint(value)
		if earlier, isSet := values[name]; isSet && earlier != text {
			clashes = append(clashes, name)
		}
		values[name] = text
	}
	if len(clashes) > 0 {
		return nil, fmt.Errorf("the two generators of a matrix give %q different values", slices.Min(clashes))
	}
	return values, nil
}

// https://github.com/argoproj/argo-cd/blob/master/applicationset/generators/merge.go
func (g *generation) merge(generator manifest.Field) ([]parameters, *fault) {
	var keys []string
	for _, key := range generator.Get("mergeKeys").Items() {
		keys = append(keys, key.Str())
	}
	var sets []parameters
	var positions map[string]int
	for item := range generator.Field("generators").Elements() {
		found, f := g.child(item, parameters{})
		if f != nil {
			return nil, f
		}
		byKey, f := positionsByKey(item, found, keys)
		if f != nil {
			return nil, f
		}
		if positions == nil {
			sets, positions = found, byKey
			continue
		}
		for key, i := range byKey {
			if base, hasPartner := positions[key]; hasPartner {
				if err := g.override(&sets[base], found[i]); err != nil {
					return nil, invalid(item, "its parameters cannot be merged: %v", err)
				}
			}
		}
	}
	return sets, nil
}

func positionsByKey(item manifest.Field, sets []parameters, keys []string) (map[string]int, *fault) {
	positions := map[string]int{}
	for i, p := range sets {
		var values []any
		for _, key := range keys {
			values = append(values, p.values[key])
		}
		key, _ := json.Marshal(values) // Parameters come from JSON.
		if earlier, isTaken := positions[string(key)]; isTaken {
			hint := ""
			if missing := slices.Index(values, nil); missing >= 0 {
				hint = fmt.Sprintf("; neither has a top-level parameter %q", keys[missing])
			}
			f := invalid(item, "%s and %s are equal in the mergeKeys %s%s", sets[earlier].from, p.from, strings.Join(keys, ", "), hint)
			return nil, f.doubtIf(p.isGuess)
		}
		positions[string(key)] = i
	}
	return positions, nil
}

func (g *generation) override(base *parameters, winner parameters) (err error) {
	base.isGuess = base.isGuess || winner.isGuess
	if g.isGo {
		base.values, err = mergedDeeply(base.values, winner.values)
		return err
	}
	merged := map[string]any{}
	maps.Copy(merged, base.values)
	maps.Copy(merged, winner.values)
	base.values = merged
	return nil
}
