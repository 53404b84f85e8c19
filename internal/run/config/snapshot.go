package config

import (
	"strings"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// Snapshots is Paths for snapshots, which may be remotes.
func Snapshots(names ...string) []Path {
	paths := Paths(names...)
	for i := range paths {
		paths[i].IsRemote = isRemote(paths[i].Name)
	}
	return paths
}

// isRemote is stricter than kustomize, which would take admin@prod/nodes.yaml, named after a context, for a repository.
func isRemote(text string) bool {
	return remote.IsReference(text) && (strings.Contains(text, ":") || strings.HasPrefix(strings.ToLower(text), "github.com/"))
}

func (d *decoder) snapshots(n node) []Path {
	var paths []Path
	d.items(n, func(n node) {
		if text := n.value.Str(); isRemote(text) {
			paths = append(paths, Path{Name: text, At: d.at(n), IsRemote: true})
			return
		}
		paths = append(paths, d.path(n))
	})
	return paths
}
