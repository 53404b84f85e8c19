package differential

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/test/scenario"
)

// spoiler makes one slip in a manifest. It knows no schema, so some of its slips are harmless.
type spoiler struct{ *rand.Rand }

// spoilings are the kinds of slip. Each reports whether the object had a place for it.
func (s spoiler) spoilings() map[string]func(scenario.Map) bool {
	return map[string]func(scenario.Map) bool{
		"key in another case":  func(o scenario.Map) bool { return s.rename(o, s.recase) },
		"key with one edit":    func(o scenario.Map) bool { return s.rename(o, s.edit) },
		"key with two edits":   func(o scenario.Map) bool { return s.rename(o, func(key string) string { return s.edit(s.edit(key)) }) },
		"key one level up":     s.raise,
		"key one level down":   s.lower,
		"mapping not indented": s.flatten,
		"kind":                 s.kind,
		"apiVersion":           s.apiVersion,
		"name or namespace":    s.name,
	}
}

func oneOf[T any](s spoiler, choices ...T) T { return choices[s.IntN(len(choices))] }

// keyPlace is a key, its mapping, and the mapping above that. The last is nil at the top.
type keyPlace struct {
	key       string
	in, above scenario.Map
}

func keyPlaces(value any, above scenario.Map) []keyPlace {
	var places []keyPlace
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			places = append(places, keyPlaces(item, above)...)
		}
	case scenario.Map:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			// Without these two the document is no object, and kubectl sends nothing.
			if above != nil || key != "apiVersion" && key != "kind" {
				places = append(places, keyPlace{key, value, above})
				places = append(places, keyPlaces(value[key], value)...)
			}
		}
	}
	return places
}

func (s spoiler) place(o scenario.Map) keyPlace { return oneOf(s, keyPlaces(o, nil)...) }

// move gives a value another key or mapping, unless that is taken.
func (p keyPlace) move(to scenario.Map, key string) bool {
	if _, taken := to[key]; taken || to == nil || key == "" {
		return false
	}
	to[key] = p.in[p.key]
	delete(p.in, p.key)
	return true
}

func (s spoiler) rename(o scenario.Map, change func(string) string) bool {
	p := s.place(o)
	return p.move(p.in, change(p.key))
}

func (s spoiler) raise(o scenario.Map) bool {
	p := s.place(o)
	return p.move(p.above, p.key)
}

func (s spoiler) lower(o scenario.Map) bool {
	p := s.place(o)
	sibling := oneOf(s, slices.Sorted(maps.Keys(p.in))...)
	below := p.in[sibling]
	if list, isList := below.([]any); isList && len(list) > 0 {
		below = list[len(list)-1]
	}
	mapping, _ := below.(scenario.Map)
	return sibling != p.key && p.move(mapping, p.key)
}

// flatten puts the entries of a mapping beside its key, which is then null.
func (s spoiler) flatten(o scenario.Map) bool {
	p := s.place(o)
	inner, _ := p.in[p.key].(scenario.Map)
	for key := range inner {
		if _, taken := p.in[key]; taken {
			return false
		}
	}
	maps.Copy(p.in, inner)
	p.in[p.key] = nil
	return len(inner) > 0
}

func (s spoiler) recase(word string) string {
	var snake strings.Builder
	for i, r := range word {
		if i > 0 && unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return oneOf(s, strings.ToLower(word), strings.ToUpper(word[:1])+word[1:], word[:1]+strings.ToLower(word[1:]), snake.String())
}

// edit adds, drops or changes a letter, or swaps two.
func (s spoiler) edit(word string) string {
	if len(word) < 2 {
		return word + "s"
	}
	i := s.IntN(len(word) - 1)
	letter := string(rune('a' + s.IntN(26)))
	return oneOf(s,
		word+"s", word[:len(word)-1], word[:i]+letter+word[i:], word[:i]+word[i+1:], word[:i]+letter+word[i+1:],
		word[:i]+word[i+1:i+2]+word[i:i+1]+word[i+2:])
}

func (s spoiler) kind(o scenario.Map) bool {
	kind := o["kind"].(string)
	o["kind"] = oneOf(s, s.recase, s.edit)(kind)
	return o["kind"] != kind
}

func (s spoiler) apiVersion(o scenario.Map) bool {
	written := o["apiVersion"].(string)
	group, version, hasGroup := strings.Cut(written, "/")
	if !hasGroup {
		group, version = "", written
	}
	ofKind := []string{written}
	for _, api := range schema.BuiltinAPIs() {
		if api.Kind == o["kind"] {
			ofKind = append(ofKind, api.APIVersion)
		}
	}
	firstLabel, _, _ := strings.Cut(group, ".")
	o["apiVersion"] = oneOf(s,
		oneOf(s, ofKind...), oneOf(s, schema.BuiltinAPIs()...).APIVersion, s.edit(written), s.recase(written), version, firstLabel+"/"+version,
		strings.TrimPrefix(group+"/"+oneOf(s, "v1alpha1", "v1beta1", "v1beta2", "v2", "V1"), "/"))
	return o["apiVersion"] != written
}

func (s spoiler) name(o scenario.Map) bool {
	metadata := o["metadata"].(scenario.Map)
	impossible := oneOf(s, "Shop", "shop ", "my_shop", "shop.prod", "shop-", strings.Repeat("shop", 16))
	switch choice := s.IntN(4); {
	case choice == 0:
		delete(metadata, "name")
	case choice == 1:
		metadata["generateName"] = metadata["name"]
		delete(metadata, "name")
	case o["kind"] == "Namespace":
		metadata["name"] = impossible
	default:
		metadata["namespace"] = impossible
	}
	return true
}
