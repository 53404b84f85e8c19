package mistake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// slip is what an unknown key was meant as.
type slip struct {
	// meant is the field. For a key that fell out of a map, it is that map.
	meant manifest.Path
	hint  string
	// corrections is set for a key that is misspelt, and not misplaced.
	corrections []Correction
}

// slipOf tells what the key of the innermost mapping was meant as, or returns nil.
func (w *walker) slipOf(key string) *slip {
	for _, find := range []func(string) *slip{w.misspelt, w.tooDeep, w.tooShallow, w.fellOut} {
		if found := find(key); found != nil {
			return found
		}
	}
	return nil
}

// misspelt looks for a field of the same mapping. A name that is an edit away from a field which is set may be a new one.
func (w *walker) misspelt(key string) *slip {
	depth := len(w.stack) - 1
	here := w.stack[depth]
	var near []string
	for name := range here.typ.Fields {
		if manifest.Near(key, name) && (isSameWord(key, name) && !w.partial || !here.value.Get(name).IsSet()) {
			near = append(near, name)
		}
	}
	if len(near) == 0 {
		return nil
	}
	slices.Sort(near)
	name := near[max(0, slices.IndexFunc(near, func(name string) bool { return isSameWord(key, name) }))]
	correction := Correction{manifest.Spot{Path: w.pathTo(depth).With(key), Key: true}, key, name}
	return &slip{meant: w.pathTo(depth).With(name), hint: fmt.Sprintf("did you mean %s?", quote(name)), corrections: []Correction{correction}}
}

// mapping is a place for keys. Its value is absent if nothing is written there.
type mapping struct {
	typ   *schema.Type
	value manifest.Value
	path  manifest.Path
}

// child returns the mapping under a field. A list is no level, so its first item stands for it.
func (m mapping) child(name string) mapping {
	child := mapping{typ: m.typ.Fields[name], value: m.value.Get(name), path: m.path.With(name)}
	for child.typ.Is(schema.List) {
		child = mapping{typ: child.typ.Elem, value: child.value.Index(0), path: child.path.With(0)}
	}
	return child
}

func (m mapping) has(name string) bool {
	if !m.typ.Is(schema.Struct) {
		return false
	}
	_, declared := m.typ.Fields[name]
	return declared
}

// isTemplate reports whether a field's name is that of a template, which people take for one level with its spec.
func isTemplate(name any) bool { return name == "template" || name == "jobTemplate" }

// withSpec returns m, and also its spec if m is a template.
func (m mapping) withSpec() []mapping {
	if len(m.path) > 0 && isTemplate(m.path[len(m.path)-1]) && m.has("spec") {
		return []mapping{m, m.child("spec")}
	}
	return []mapping{m}
}

// level returns the one or two mappings that are on a level with the frame at a depth, and the depth of the outer one.
func (w *walker) level(depth int) ([]mapping, int) {
	if depth >= 2 && w.stack[depth-1].key == "spec" && isTemplate(w.stack[depth-2].key) {
		depth--
	}
	return mapping{typ: w.stack[depth].typ, value: w.stack[depth].value, path: w.pathTo(depth)}.withSpec(), depth
}

// misplaced returns the slip for a key that belongs in the first of the mappings that has such a field, or nil.
func misplaced(key string, mappings []mapping) *slip {
	i := slices.IndexFunc(mappings, func(m mapping) bool { return m.has(key) })
	if i < 0 {
		return nil
	}
	meant := mappings[i].path.With(key)
	if len(meant) == 1 {
		return &slip{meant: meant, hint: fmt.Sprintf("did you mean %s, at the top of the object?", pathText(meant))}
	}
	return &slip{meant: meant, hint: fmt.Sprintf("did you mean %s?", pathText(meant))}
}

// tooDeep looks for a field one level up, or in the other half of a template.
func (w *walker) tooDeep(key string) *slip {
	candidates, depth := w.level(len(w.stack) - 1)
	depth--
	for depth >= 0 && w.stack[depth].typ.Is(schema.List) {
		depth--
	}
	if depth >= 0 {
		above, _ := w.level(depth)
		candidates = append(candidates, above...)
	}
	return misplaced(key, candidates)
}

// tooShallow looks for a field one level down. The mappings that are written come first.
func (w *walker) tooShallow(key string) *slip {
	var written, others []mapping
	level, _ := w.level(len(w.stack) - 1)
	for _, m := range level {
		for _, name := range m.typ.FieldNames() {
			switch {
			case name == "status":
			case m.value.Get(name).Kind() != manifest.Absent:
				written = append(written, m.child(name).withSpec()...)
			default:
				others = append(others, m.child(name).withSpec()...)
			}
		}
	}
	return misplaced(key, append(written, others...))
}

// fellOut looks for a map with free keys beside the key: one that was left empty, or any if the key is a qualified name.
func (w *walker) fellOut(key string) *slip {
	depth := len(w.stack) - 1
	here := w.stack[depth]
	takesAnyKey := func(name string) bool {
		t := here.typ.Fields[name]
		return t.Is(schema.Map) || t.Is(schema.Struct) && t.Open
	}
	// The likeliest is the map that is written last before the key.
	var maps []string
	for name := range here.value.Entries() {
		if name == key {
			break
		}
		if takesAnyKey(name) {
			maps = slices.Insert(maps, 0, name)
		}
	}
	maps = append(maps, slices.DeleteFunc(here.typ.FieldNames(), func(name string) bool { return !takesAnyKey(name) })...)
	if !strings.ContainsAny(key, "./") {
		maps = slices.DeleteFunc(maps, func(name string) bool { return here.value.Get(name).Kind() != manifest.Null })
	}
	if len(maps) == 0 {
		return nil
	}
	meant := w.pathTo(depth).With(maps[0])
	return &slip{meant: meant, hint: fmt.Sprintf("did you mean to indent it under %s?", pathText(meant))}
}

func pathText(path manifest.Path) string { return shorten.To(path.String(), 2*longestQuoted) }
