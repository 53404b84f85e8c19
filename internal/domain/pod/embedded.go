package pod

import "github.com/manifest-audit/audit/internal/manifest"

// These are the signs of a kind that makes pods. Each returns the path of the first that it finds at any depth of v.

// FindContainers looks for a list named containers in which an item has an image.
func FindContainers(v manifest.Value) (manifest.Path, bool) {
	return find(v, "containers", func(key string, field manifest.Value) bool { return key == "containers" && hasImage(field) })
}

// FindSizes looks for a mapping named resources that requests or limits cpu or memory.
func FindSizes(v manifest.Value) (manifest.Path, bool) {
	return find(v, "resources", func(key string, field manifest.Value) bool {
		return key == "resources" && (hasSize(field.Get("requests")) || hasSize(field.Get("limits")))
	})
}

// FindClaimTemplates looks for a volumeClaimTemplate or volumeClaimTemplates that is not empty.
func FindClaimTemplates(v manifest.Value) (manifest.Path, bool) {
	return find(v, "volumeClaimTemplate", func(key string, field manifest.Value) bool {
		return (key == "volumeClaimTemplate" || key == "volumeClaimTemplates") && field.Kind() >= manifest.List && field.Len() > 0
	})
}

// find passes over what does not hold the word, which is part of every key that is accepted.
func find(v manifest.Value, word string, accept func(key string, field manifest.Value) bool) (manifest.Path, bool) {
	if v.Kind() < manifest.List || !v.MayContain(word) {
		return nil, false
	}
	for key, field := range v.Entries() {
		if accept(key, field) {
			return manifest.Path{key}, true
		}
		if rest, found := find(field, word, accept); found {
			return manifest.Path{key}.With(rest...), true
		}
	}
	for i, item := range v.Items() {
		if rest, found := find(item, word, accept); found {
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

func hasSize(amounts manifest.Value) bool {
	return amounts.Get("cpu").IsSet() || amounts.Get("memory").IsSet()
}
