package kustomize

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// hint ends the message about a path that is not there with one that is, but for a slip in one step. It passes over a path
// that the kustomization names already.
func (k *Kustomization) hint(written string) string {
	tree := k.loader.source
	if filepath.IsAbs(written) || resemblesURL.MatchString(written) || tree.Has(k.join(written)) {
		return ""
	}
	rest := path.Clean(written)
	dir := k.Dir
	for {
		step, below, hasMore := strings.Cut(rest, "/")
		if !hasMore || !tree.IsDir(filepath.Join(dir, step)) {
			break
		}
		dir = filepath.Join(dir, step)
		rest = below
	}
	entries, _ := tree.ReadDir(tree.RealPath(dir)) // What cannot be listed gives no hint.
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	hint := suggest.Path(written, rest, names, func(name string) bool { return tree.Has(filepath.Join(dir, name)) })
	if text, _ := k.file.text(); strings.Contains(string(text), suggest.Hinted(hint)) {
		return ""
	}
	return hint
}
