package application

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// maxDigested is the size of the largest file whose edits are noticed in a source that is not built.
const maxDigested = 4 << 20

// unbuilt is the obstacle of a source that only another program can build. That may read any file in its directory.
func (r *refresh) unbuilt(s *appSource, at manifest.Field, why string) *derive.Obstacle {
	obstacle := argo.NotFollowed(at, why)
	if dir := (place{s.files, s.dir}); s.dir != "" && !s.files.IsElsewhere() {
		obstacle.Problem.Digest = r.digests.Get(dir, func() string { return dir.digest(s.dir == s.files.Tree.Root()) })
	}
	return obstacle
}

// mayBeReport reports whether a run could write a file of this name. A run does not write over a file that it has read.
func mayBeReport(name string, isWholeRepository bool) bool {
	extension := filepath.Ext(name)
	return slices.Contains([]string{".md", ".html", ".sarif", ".xml", ".txt"}, extension) || extension == ".json" && isWholeRepository
}

// digest stands for the files below a directory, but for hidden ones and reports. What cannot be read counts as empty.
func (p place) digest(isWholeRepository bool) string {
	var texts []string
	tree := p.files.Tree
	entries, _ := tree.ReadDir(tree.RealPath(p.path))
	for _, entry := range entries {
		switch below := (place{p.files, filepath.Join(p.path, entry.Name())}); {
		case strings.HasPrefix(entry.Name(), "."), mayBeReport(entry.Name(), isWholeRepository):
		case entry.IsDir():
			texts = append(texts, entry.Name(), below.digest(isWholeRepository))
		default:
			text, _ := tree.ReadFile(below.path, maxDigested)
			texts = append(texts, entry.Name(), manifest.Digest(string(text)))
		}
	}
	return manifest.Digest(texts...)
}
