package helm

import (
	"path/filepath"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Trace points the objects of `helm template` output at their templates in the chart at dir. An object whose template
// is not there, as when its subchart is an archive, keeps its place. If dir is only a guess, they all do unless
// the first comment has the chart's name. It returns those that kept their place.
func Trace(tree *source.Tree, objects []*manifest.Object, dir string, guessed bool, name func(path string) string) (rest []*manifest.Object) {
	if guessed && (len(objects) == 0 || !strings.HasPrefix(document.SourceComment(objects[0].Origin), Metadata(tree, dir).Get("name").Text()+"/")) {
		return objects
	}
	for i, file := range sources(tree, objects, dir) {
		if file != "" {
			objects[i].Origin = manifest.RenderedFrom(name(file))
		} else {
			rest = append(rest, objects[i])
		}
	}
	return rest
}

// sources returns the path of each object's template, or "".
func sources(tree *source.Tree, objects []*manifest.Object, dir string) []string {
	files := make([]string, len(objects))
	found := map[string]string{"": ""}
	previous := ""
	for i, o := range objects {
		comment := document.SourceComment(o.Origin)
		// Of the documents of a file in crds, only the first has the comment.
		if comment == "" && strings.Contains(previous, "/crds/") {
			comment = previous
		}
		if _, known := found[comment]; !known {
			found[comment] = templateFile(tree, dir, comment)
		}
		files[i], previous = found[comment], comment
	}
	return files
}

// templateFile finds the file that helm calls template: the chart's name, then a path within it. It returns "" if there
// is none.
func templateFile(tree *source.Tree, dir, template string) string {
	_, rest, _ := strings.Cut(template, "/")
	if !filepath.IsLocal(rest) {
		return ""
	}
	if path := filepath.Join(dir, rest); tree.IsFile(path) {
		return path
	}
	// A subchart goes by its alias or its name, neither of which need be its directory's.
	within, isSubchart := strings.CutPrefix(rest, "charts/")
	if !isSubchart {
		return ""
	}
	name, _, _ := strings.Cut(within, "/")
	for _, dependency := range Metadata(tree, dir).Get("dependencies").Items() {
		if dependency.Get("alias").Text() == name {
			name = dependency.Get("name").Text()
			break
		}
	}
	entries, _ := tree.ReadDir(tree.RealPath(filepath.Join(dir, "charts")))
	for _, entry := range entries {
		if subchart := filepath.Join(dir, "charts", entry.Name()); Metadata(tree, subchart).Get("name").Text() == name {
			return templateFile(tree, subchart, within)
		}
	}
	return ""
}
