package walker

import (
	"path/filepath"

	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// A loose file below a kustomization's directory may be a patch, and so need not be a whole manifest.

// noteKustomizationsAbove finds those that a walk of a named path will not come to, and the resources that they list.
func (l *Listing) noteKustomizationsAbove(resolved string) {
	for dir := resolved; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if l.lookedAbove[dir] {
			return
		}
		l.lookedAbove[dir] = true
		path := kustomize.FileIn(l.tree, dir)
		if path == "" {
			continue
		}
		l.kustomizationDirs[dir] = true
		// One that cannot be read lists nothing.
		text, _ := l.tree.ReadFile(path, document.MaxFileSize)
		kustomization, _ := document.ParseValue(path, text)
		for _, resource := range kustomization.Get("resources").Items() {
			l.listedAbove[filepath.Join(dir, resource.Str())] = true
		}
	}
}

// mayBePatch reports whether a path is below a kustomization's directory, and is not known to be one of its resources.
func (l *Listing) mayBePatch(path string) bool {
	return l.isBelowKustomization(path) && !l.listedAbove[path]
}

func (l *Listing) isBelowKustomization(path string) bool {
	for len(l.kustomizationDirs) > 0 && path != filepath.Dir(path) {
		if path = filepath.Dir(path); l.kustomizationDirs[path] {
			return true
		}
	}
	return false
}
