package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A jsonPatch is a list of RFC 6902 operations.
type jsonPatch struct {
	operations []*operation
	target     *selector
}

type operation struct {
	node
	op            string
	pointer, from []string
}

func newJSONPatch(patch node, target *selector) *jsonPatch {
	s := &jsonPatch{target: target}
	for item := range patch.items() {
		s.operations = append(s.operations, &operation{
			node: item, op: item.Get("op").Str(), pointer: tokens(item.Get("path").Str()), from: tokens(item.Get("from").Str()),
		})
	}
	return s
}

func tokens(pointer string) []string {
	parts := strings.Split(pointer, "/")[1:]
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(part, "~1", "/"), "~0", "~")
	}
	return parts
}

// secrets returns the values that the patch may give to a Secret.
func (s *jsonPatch) secrets() []string {
	var values []string
	if s.target == nil || s.target.kind == "" || strings.Contains(s.target.kind, "Secret") {
		for _, o := range s.operations {
			if len(o.pointer) > 0 && manifest.IsSecretData(o.pointer[0]) {
				values = append(values, scalars(o.Get("value"))...)
			}
		}
	}
	return values
}

func (s *jsonPatch) apply(r *resource) bool {
	if !s.target.matches(r, r.ids[0], r.id()) {
		return false
	}
	id := r.id()
	for _, o := range s.operations {
		if o.op == "test" {
			continue
		}
		switch value := o.Get("value"); strings.Join(o.pointer, "/") {
		case "kind":
			id.Kind = value.Text()
		case "metadata/name":
			id.Name = value.Text()
		case "metadata/namespace":
			id.Namespace = value.Text()
		default:
			if len(o.pointer) > 1 && o.pointer[0] == "metadata" {
				object, _ := o.replay(manifest.Value{}.With(manifest.Path{"metadata"}, r.metadata))
				r.metadata = object.Get("metadata")
			}
		}
	}
	r.ids = append(r.ids, id)
	return true
}

func (s *jsonPatch) wrote(f *field) (write, bool) {
	for _, o := range slices.Backward(s.operations) {
		if o.op == "test" || !o.covers(f) {
			continue
		}
		value := o.at("value")
		path, found := f.pathIn(value.Value, len(o.pointer), true)
		switch {
		case o.op == "copy" || o.op == "move":
			return write{at: o.at("from"), value: f.value, whole: true}, true
		case o.op == "remove":
			return write{at: o.at("path"), whole: true}, true
		case !found:
			return write{at: value.at(path...), whole: true}, true
		}
		return write{at: value.at(path...), value: value.At(path), whole: true}, true
	}
	return write{}, false
}

// covers reports whether the operation's path is the field or lies above it.
func (o *operation) covers(f *field) bool {
	if len(o.pointer) > len(f.path) {
		return false
	}
	indexed := false
	for i, token := range o.pointer {
		key, isKey := f.path[i].(string)
		if isKey && key != token || !isKey && o.op == "remove" && i == len(o.pointer)-1 {
			return false
		}
		indexed = indexed || !isKey
	}
	if !indexed {
		return true
	}
	// An index means the item that was there when the operation ran. Later patches may have moved it.
	after := f.history()[o]
	path, _ := f.pathIn(after, 0, true)
	for i, token := range o.pointer {
		if _, isIndex := f.path[i].(int); !isIndex {
			continue
		}
		if token == "-" && i < len(path) {
			token = strconv.Itoa(after.At(path[:i]).Len() - 1)
		}
		if n, err := strconv.Atoi(token); err != nil || i >= len(path) || path[i] != n {
			return false
		}
	}
	return true
}

// replay returns the object after the operation, and whether the operation could be carried out.
func (o *operation) replay(object manifest.Value) (manifest.Value, bool) {
	value := o.Get("value")
	if o.op == "copy" || o.op == "move" {
		from, found := pathOf(object, o.from)
		if value = object.At(from); !found || !value.IsSet() || value.Size() > maxCopiedBytes {
			return object, false
		}
		if o.op == "move" {
			object = object.With(from, manifest.Value{})
		}
	}
	path, found := pathOf(object, o.pointer)
	if !found || len(path) == 0 {
		return object, found
	}
	exists := object.At(path).Kind() != manifest.Absent
	index, inList := path[len(path)-1].(int)
	switch {
	case o.op == "test":
		return object, same(object.At(path), value) || !exists && !value.IsSet()
	case o.op == "remove":
		return object.With(path, manifest.Value{}), exists
	case o.op == "replace" || !inList:
		return object.With(path, value), exists || !inList
	}
	list := path[:len(path)-1]
	return object.With(list, listOf(slices.Insert(itemsOf(object.At(list)), index, value))), true
}

// pathOf turns a pointer into a path in v. All but its last step must exist.
func pathOf(v manifest.Value, pointer []string) (manifest.Path, bool) {
	var path manifest.Path
	for _, token := range pointer {
		var step any = token
		switch v.Kind() {
		case manifest.List:
			index, err := strconv.Atoi(token)
			if token == "-" {
				index, err = v.Len(), nil
			}
			if err != nil || index < 0 || index > v.Len() {
				return nil, false
			}
			step = index
		case manifest.Map:
		default:
			return nil, false
		}
		path, v = append(path, step), v.At(manifest.Path{step})
	}
	return path, true
}

// maxReplayBytes bounds the states that one replay keeps. Past it, operations on list items are not traced.
const maxReplayBytes = 32 << 20

// replay runs r's patches on its source. It returns the object after each operation of a JSON patch, and the
// operations that could not be carried out.
func (r *resource) replay() (after map[*operation]manifest.Value, failed []*operation) {
	after = map[*operation]manifest.Value{}
	object, size := r.source.Value, 0
	for _, s := range r.steps {
		switch s := s.(type) {
		case *mergePatch:
			object = s.replay(object)
		case *jsonPatch:
			for _, o := range s.operations {
				var ok bool
				if object, ok = o.replay(object); !ok {
					failed = append(failed, o)
				}
				if size += object.Size(); size > maxReplayBytes {
					return after, failed
				}
				after[o] = object
			}
		}
	}
	return after, failed
}
