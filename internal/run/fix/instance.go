package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// inInstance follows a value that an expression of kro's template gives to the field of the instance that it copies.
func inInstance(s finding.Setting) (finding.Setting, error) {
	for s.Object.Creator() != nil && !s.Spot.Key {
		instance := s.Object.Creator()
		at := locate(s.Object, manifest.Spot{Path: s.Spot.Path})
		_, expression := cutSpan(at.Excerpt, at)
		if !strings.Contains(expression, "${") {
			break
		}
		copied, found := copiedBy(expression, manifest.FieldOf(instance, "spec"), s.Old, s.Object)
		if !found {
			return s, fmt.Errorf("%s of %s should be %s, and comes from %s, which %s does not set to %s",
				s.Spot.Path, s.Object.Label(), s.New, unquoted(expression), instance.Label(), s.Old)
		}
		s.Object = instance
		s.Spot = manifest.Spot{Path: copied.Path}
	}
	return s, nil
}

// inGenerator returns the field of an ApplicationSet's generator, such as an element of a list, that fills a place in its template.
func inGenerator(s finding.Setting, at manifest.Location) (manifest.Field, bool) {
	_, span := cutSpan(at.Excerpt, at)
	_, expression, isFilled := strings.Cut(span, "{{")
	deployers := s.Object.Deployers()
	i := slices.IndexFunc(deployers, func(o *manifest.Object) bool { return o.Templated })
	if !isFilled || i < 0 || i+1 == len(deployers) || s.Spot.Key {
		return manifest.Field{}, false
	}
	return copiedBy(expression, manifest.FieldOf(deployers[i+1], "spec", "generators"), s.Old, deployers[i])
}

// copiedBy returns the likeliest of the fields within another that an expression names and that have a text.
func copiedBy(expression string, within manifest.Field, text string, created *manifest.Object) (manifest.Field, bool) {
	words := wordPattern.FindAllString(expression, -1)
	copies := slices.DeleteFunc(scalarsOf(within), func(f manifest.Field) bool {
		return !slices.Contains(words, lastKey(f.Path)) || f.Text() != text
	})
	if len(copies) == 0 {
		return manifest.Field{}, false
	}
	return slices.MaxFunc(copies, func(a, b manifest.Field) int {
		return likeness(a, expression, created) - likeness(b, expression, created)
	}), true
}

func scalarsOf(f manifest.Field) []manifest.Field {
	if f.Kind() < manifest.List {
		return []manifest.Field{f}
	}
	var scalars []manifest.Field
	for key := range f.Entries() {
		scalars = append(scalars, scalarsOf(f.Field(key))...)
	}
	for item := range f.Elements() {
		scalars = append(scalars, scalarsOf(item)...)
	}
	return scalars
}

// likeness is highest for a field that an expression names in full. Among the items of a forEach or a list, it is higher for the
// one that the object is named after.
func likeness(f manifest.Field, expression string, created *manifest.Object) int {
	if strings.Contains(expression, "schema."+f.Path.String()) {
		return len(created.Name) + 1
	}
	longest := 0
	for _, sibling := range f.Object.Value.At(f.Path[:len(f.Path)-1]).Entries() {
		if strings.Contains(created.Name, sibling.Str()) {
			longest = max(longest, len(sibling.Str()))
		}
	}
	return longest
}
