package artifact

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Files is the content of a source. Equal requests give the same *Files, so it can key a cache.
type Files struct {
	// Tree is confined to the source, and reports each file under the name of its original. Top is its root there. It is the
	// same in every cluster and on both sides of a comparison, so a path alone does not tell two sources apart.
	Tree *source.Tree
	Top  string
	// Content is the remote that the files come from, if none is of this repository. See ContentOf.
	Content *remote.Content
	// IsRepository says that some or all of them come from this repository.
	IsRepository bool

	layout *layout
}

// generatedLabel starts the report path of what has no original.
const generatedLabel = "@artifact"

func newFiles(run *source.Tree, l *layout) *Files {
	f := &Files{Top: l.dir, layout: l}
	f.IsRepository = slices.ContainsFunc(l.checkouts, func(c *checkout) bool { return !c.content.IsRemote() })
	if len(l.checkouts) > 0 && (l.isChart || !f.IsRepository) {
		f.Content = l.checkouts[0].content
	}
	if l.isChart {
		f.Tree = f.Content.Tree
		return f
	}
	if f.Top == "" {
		f.Top = run.Nowhere(generatedLabel)
	}
	f.Tree = run.View(f.Top, nodeFS{l.top}, f.reportPath)
	return f
}

// Within returns where a path of a Flux object leads from the top of its source, which it cannot leave.
func Within(top, name string) string { return filepath.Join(top, filepath.FromSlash(clean(name))) }

// Path is Within for this source.
func (f *Files) Path(name string) string { return Within(f.Top, name) }

// nameOf returns the name in the source of a path of Tree. It starts with .. if that lies outside.
func (f *Files) nameOf(resolved string) string {
	name, _ := filepath.Rel(f.Top, resolved) // On another volume, the top is all that can be said.
	return filepath.ToSlash(name)
}

// originalsOf returns where a path of Tree is written, or would be.
func (f *Files) originalsOf(resolved string) []original {
	if f.layout.isChart {
		return []original{{f.layout.checkouts[0], resolved}}
	}
	deepest, rest := f.layout.top.find(f.nameOf(resolved))
	originals := slices.Clone(deepest.originals)
	for i := range originals {
		originals[i].path = filepath.Join(originals[i].path, filepath.FromSlash(rest))
	}
	return originals
}

func (f *Files) reportPath(resolved string) string {
	originals := f.originalsOf(resolved)
	if len(originals) == 0 || !dirs.Contains(f.Top, resolved) && f.layout.dir == "" {
		return path.Join(generatedLabel, f.nameOf(resolved))
	}
	if !dirs.Contains(f.Top, resolved) {
		return original{f.layout.checkouts[0], resolved}.reportPath()
	}
	return originals[0].reportPath()
}

func (o original) reportPath() string { return o.tree.ReportPathOf(o.path, o.path) }

// Originals returns the real paths in the run's repository that paths of Tree stand for. Those of a remote that is
// elsewhere are left out. A merged file, or a directory that several copies fill, has several, the last copy's first.
func (f *Files) Originals(paths ...string) []string {
	var found []string
	for _, resolved := range paths {
		if !dirs.Contains(f.Top, resolved) {
			// A build reads the stand-in of a remote base under its own path.
			if dirs.Contains(f.Tree.Root(), resolved) {
				found = append(found, resolved)
			}
			continue
		}
		for _, o := range f.originalsOf(resolved) {
			if !o.isElsewhere() {
				found = append(found, o.path)
			}
		}
	}
	return found
}

// ContentOf returns the remote that a path of Tree comes from, or nil for this repository. It differs from Content only if
// includes or a generator mix several repositories.
func (f *Files) ContentOf(resolved string) *remote.Content {
	if originals := f.originalsOf(resolved); len(originals) > 0 && dirs.Contains(f.Top, resolved) {
		return originals[0].content
	}
	return f.Content
}
