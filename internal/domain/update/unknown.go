package update

import (
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
)

// unknowns are the paths of the values that are not known before they are deployed.
type unknowns []manifest.Path

// cover reports whether a path leads to an unknown value, or into one.
func (u unknowns) cover(path manifest.Path) bool {
	return slices.ContainsFunc(u, func(unknown manifest.Path) bool { return hasPrefix(path, unknown) })
}

// mask notes the unknown parts of an unstructured value, and returns it with null in their place. Any type decodes that.
func (u *unknowns) mask(value any, path manifest.Path) any {
	switch v := value.(type) {
	case string:
		if manifest.IsUnknown(v) || quantity.HasHugeExponent(v) {
			u.add(path)
			return nil
		}
	case []any:
		for i, item := range v {
			v[i] = u.mask(item, path.With(i))
		}
	case map[string]any:
		if slices.ContainsFunc(slices.Collect(maps.Keys(v)), manifest.IsUnknown) {
			u.add(path)
			return nil
		}
		for key, field := range v {
			v[key] = u.mask(field, path.With(key))
		}
	}
	return value
}

// add notes a path, and that of any field which takes its value from it.
func (u *unknowns) add(path manifest.Path) {
	*u = append(*u, path)
	last := len(path) - 1
	switch {
	case last < 0:
	case path[0] == "stringData":
		*u = append(*u, manifest.Path{"data"}.With(path[1:]...))
	case path[last] == "image":
		*u = append(*u, path[:last].With("imagePullPolicy"))
	case path[last] == "serviceAccount":
		*u = append(*u, path[:last].With("serviceAccountName"))
	case last > 0 && path[last-1] == "limits":
		*u = append(*u, path[:last-1].With("requests", path[last]))
	}
}
