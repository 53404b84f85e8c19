package helm

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/source"
)

const schemaFile = "values.schema.json"

// hasRemoteSchema reports whether a values schema in the chart or its subcharts refers to a URL. helm would download
// that, and it is the one thing for which `helm template` goes to the network.
func hasRemoteSchema(tree *source.Tree, chart string) bool {
	remote := regexp.MustCompile(`(?i)"\$(ref|dynamicRef|id)"\s*:\s*"https?:`)
	dialect := regexp.MustCompile(`(?i)"\$schema"\s*:\s*"https?:[\\/]*([^"\\/]*)`)
	refers := func(schema []byte) bool {
		for _, match := range dialect.FindAllSubmatch(schema, -1) {
			if string(match[1]) != "json-schema.org" {
				return true
			}
		}
		// A reference within the schema itself starts with #, whatever its $id.
		return remote.Match(schema) && regexp.MustCompile(`"\$(ref|dynamicRef)"\s*:\s*"[^#]`).Match(schema)
	}
	found, seen := false, map[string]bool{}
	var search func(root string)
	search = func(root string) {
		root, err := tree.Resolve(root)
		if err != nil || seen[root] {
			return
		}
		seen[root] = true
		_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, _ error) error { // helm reports what is unreadable.
			switch {
			case entry == nil || found:
			case entry.Name() == schemaFile:
				found = refers(readSmall(tree, file))
			case entry.Type()&fs.ModeSymlink != 0:
				search(file)
			case strings.HasSuffix(file, ".tgz") && tree.IsFile(file):
				if archive, err := os.Open(file); err == nil {
					found = inArchive(archive, refers)
					_ = archive.Close() // Nothing was written.
				}
			}
			return nil
		})
	}
	search(chart)
	return found
}

// inArchive reports whether test holds for a values schema in a packaged chart.
func inArchive(archive io.Reader, test func([]byte) bool) bool {
	unpacked, err := gzip.NewReader(archive)
	if err != nil {
		return false
	}
	// helm itself refuses a chart that unpacks to more.
	const maxUnpacked = 100 << 20
	files := tar.NewReader(io.LimitReader(unpacked, maxUnpacked))
	for header, err := files.Next(); err == nil; header, err = files.Next() {
		if strings.HasSuffix(header.Name, ".tgz") {
			return true // Not worth opening: helm package unpacks subcharts, so this is rare.
		}
		if path.Base(header.Name) == schemaFile {
			if schema, _ := io.ReadAll(files); test(schema) {
				return true
			}
		}
	}
	return false
}
