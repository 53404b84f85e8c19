package walker

import (
	"path/filepath"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// markStrays marks the objects of each loose file that has a kustomization in its directory or in one above it.
func markStrays(files []*file, inputs []manifest.Input) {
	known := map[string]bool{}
	for i, f := range files {
		if f.tree == nil || len(inputs[i].Objects) == 0 || !underKustomization(f.tree, filepath.Dir(f.path), known) {
			continue
		}
		for _, o := range inputs[i].Objects {
			o.Stray = true
		}
	}
}

// underKustomization looks no further than the tree lets it. Known holds the directories that were looked at before.
func underKustomization(tree *source.Tree, dir string, known map[string]bool) bool {
	under, seen := known[dir]
	if !seen {
		parent := filepath.Dir(dir)
		under = kustomize.FileIn(tree, dir) != "" || parent != dir && underKustomization(tree, parent, known)
		known[dir] = under
	}
	return under
}
