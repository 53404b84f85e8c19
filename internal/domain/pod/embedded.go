package pod

import "github.com/manifest-audit/audit/internal/manifest"

// FindContainers returns the path of the first list named containers, at any depth of v, in which an item has an image.
// That is the sign of a kind that makes pods.
func FindContainers(v manifest.Value) (manifest.Path, bool) {
	if v.Kind() < manifest.List || !v.MayContain("containers") {
		return nil, false
	}
	for key, field := range v.Entries() {
		if key == "containers" && hasImage(field) {
			return manifest.Path{key}, true
		}
		if rest, found := FindContainers(field); found {
			return manifest.Path{key}.With(rest...), true
		}
	}
	for i, item := range v.Items() {
		if rest, found := FindContainers(item); found {
			return manifest.Path{i}.With(rest...), true
		}
	}
	return nil, false
}

func hasImage(containers manifest.Value) bool {
	for _, container := range containers.Items() {
		if container.Get("image").IsSet() {
			return true
		}
	}
	return false
}
