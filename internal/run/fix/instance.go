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
		words := wordPattern.FindAllString(expression, -1)
		copies := slices.DeleteFunc(scalarsOf(manifest.FieldOf(instance, "spec")), func(f manifest.Field) bool {
			return !slices.Contains(words, lastKey(f.Path)) || f.Text() != s.Old
		})
		if len(copies) == 0 {
			return s, fmt.Errorf("%s of %s should be %s, and comes from %s, which %s does not set to %s",
				s.Spot.Path, s.Object.Label(), s.New, unquoted(expression), instance.Label(), s.Old)
		}
		likeliest := slices.MaxFunc(copies, func(a, b manifest.Field) int {
			return likeness(a, expression, s.Object) - likeness(b, expression, s.Object)
		})
		s.Object = instance
		s.Spot = manifest.Spot{Path: likeliest.Path}
	}
	return s, nil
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

// likeness is highest for a field that an expression names in full. Among the items of a forEach, it is higher for the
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
