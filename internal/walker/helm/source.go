package helm

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/manifest-audit/audit/internal/document"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Trace points the objects of `helm template` output at their templates in the chart at dir. An object whose template
// is not there, as when its subchart is an archive, keeps its place. If dir is only a guess, they all do unless
// the first comment has the chart's name. It returns those that kept their place.
func Trace(objects []*manifest.Object, dir string, guessed bool, name func(path string) string) (rest []*manifest.Object) {
	if guessed && (len(objects) == 0 || !strings.HasPrefix(document.SourceComment(objects[0].Origin), Metadata(dir).Get("name").Text()+"/")) {
		return objects
	}
	for i, file := range sources(objects, dir) {
		if file != "" {
			objects[i].Origin = manifest.RenderedFrom(name(file))
		} else {
			rest = append(rest, objects[i])
		}
	}
	return rest
}

// sources returns the path of each object's template, or "".
func sources(objects []*manifest.Object, dir string) []string {
	files := make([]string, len(objects))
	found := map[string]string{"": ""}
	previous := ""
	for i, o := range objects {
		source := document.SourceComment(o.Origin)
		// Of the documents of a file in crds, only the first has the comment.
		if source == "" && strings.Contains(previous, "/crds/") {
			source = previous
		}
		if _, known := found[source]; !known {
			found[source] = templateFile(dir, source)
		}
		files[i], previous = found[source], source
	}
	return files
}

// templateFile finds the file that helm calls source: the chart's name, then a path within it. It returns "" if there
// is none.
func templateFile(dir, source string) string {
	_, rest, _ := strings.Cut(source, "/")
	if !filepath.IsLocal(rest) {
		return ""
	}
	if path := filepath.Join(dir, rest); isFile(path) {
		return path
	}
	// A subchart goes by its alias or its name, neither of which need be its directory's.
	within, isSubchart := strings.CutPrefix(rest, "charts/")
	if !isSubchart {
		return ""
	}
	name, _, _ := strings.Cut(within, "/")
	for _, dependency := range Metadata(dir).Get("dependencies").Items() {
		if dependency.Get("alias").Text() == name {
			name = dependency.Get("name").Text()
			break
		}
	}
	entries, _ := os.ReadDir(filepath.Join(dir, "charts"))
	for _, entry := range entries {
		if subchart := filepath.Join(dir, "charts", entry.Name()); Metadata(subchart).Get("name").Text() == name {
			return templateFile(subchart, within)
		}
	}
	return ""
}
