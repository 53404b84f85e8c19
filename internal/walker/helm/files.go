package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// The limits on a chart's files are Helm's own.
// https://github.com/helm/helm/blob/v4.2.0/pkg/chart/loader/archive/archive.go
const (
	maxFileBytes  = 5 << 20
	maxChartBytes = 100 << 20
)

// A file is one file of a chart's directory.
type file struct {
	// Name is the way from the chart's directory, with forward slashes.
	Name string
	Text []byte
}

// A fileError says which file of a chart cannot be read.
type fileError struct {
	path  string
	cause error
}

func (e *fileError) Error() string { return filepath.Base(e.path) + " " + source.Explain(e.cause) }

// listFiles returns the names that Helm would load from a chart's directory: it follows links, and obeys .helmignore.
// https://github.com/helm/helm/blob/v4.3.2/pkg/chart/v2/loader/directory.go
func listFiles(tree *source.Tree, dir string, isRemote bool) ([]string, error) {
	text, err := tree.ReadFile(filepath.Join(dir, ignore.HelmIgnore), maxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, &fileError{filepath.Join(dir, ignore.HelmIgnore), err}
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, &fileError{filepath.Join(dir, ignore.HelmIgnore), err}
	}
	rules.AddDefaults()
	l := &lister{tree: tree, dir: dir, rules: rules, isRemote: isRemote}
	err = l.list("")
	return l.names, err
}

type lister struct {
	tree  *source.Tree
	dir   string
	rules *ignore.Rules
	// isRemote says that the directory stands for a published chart.
	isRemote bool
	// open holds the real directories that are being listed, to find a link that leads back to one.
	open  []string
	names []string
}

// maxFiles bounds what links to directories can multiply a chart to.
const maxFiles = 100_000

func (l *lister) list(within string) error {
	dir := filepath.Join(l.dir, filepath.FromSlash(within))
	resolved := l.tree.RealPath(dir)
	if slices.Contains(l.open, resolved) {
		return &fileError{dir, errors.New("its link leads back to a directory above it")}
	}
	l.open = append(l.open, resolved)
	defer func() { l.open = l.open[:len(l.open)-1] }()
	entries, err := l.tree.ReadDir(resolved)
	if err != nil {
		return &fileError{dir, err}
	}
	for _, entry := range entries {
		if err := l.add(path.Join(within, entry.Name()), entry); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) add(name string, entry fs.DirEntry) error {
	at := filepath.Join(l.dir, filepath.FromSlash(name))
	info, err := entry.Info()
	if err == nil && (entry.Name() == ".git" || l.rules.Ignore(name, info)) {
		return nil
	}
	if entry.Type()&fs.ModeSymlink != 0 {
		info, err = l.tree.Stat(at)
	}
	switch {
	case err != nil && l.isRemote && isProse(name):
		// It often links to the top of the chart's repository, which a copy of the chart lacks.
	case err != nil:
		return &fileError{at, err}
	case len(l.names) >= maxFiles:
		return &fileError{at, fmt.Errorf("the chart has more than %d files", maxFiles)}
	case l.rules.Ignore(name, info):
	case info.IsDir():
		return l.list(name)
	default:
		l.names = append(l.names, name)
	}
	return nil
}

// isProse reports whether a file of a chart is one that is only for people.
func isProse(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	return slices.Contains([]string{"LICENSE", "LICENCE", "NOTICE", "README", "CHANGELOG"}, stem)
}

// isHelmFile reports whether Helm gives a file of a chart a meaning. Any other matters only if a template asks for it.
func isHelmFile(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{
		ChartFile, "Chart.lock", ValuesFile, schemaFile, "requirements.yaml", "requirements.lock", "templates", "charts", "crds",
	}, top)
}

// mayReadFiles reports whether a template, or a value that one passes to tpl, may use .Files. A packaged subchart may be
// a library that reads its parent's files.
func mayReadFiles(f file) bool {
	return bytes.Contains(f.Text, []byte("Files")) || path.Ext(f.Name) == ".tgz"
}

// Digest stands for what Helm itself reads of the chart in a directory.
func Digest(tree *source.Tree, dir string) string {
	names, _ := listFiles(tree, dir, false) // What cannot be listed counts as absent.
	var texts []string
	for _, name := range names {
		if isHelmFile(name) {
			texts = append(texts, name, string(readSmall(tree, filepath.Join(dir, filepath.FromSlash(name)))))
		}
	}
	return manifest.Digest(texts...)
}

// readSmall returns the text of a regular file of a size that Helm would take, or nil.
func readSmall(tree *source.Tree, path string) []byte {
	text, _ := tree.ReadFile(path, maxFileBytes)
	return text
}

// fileInArchive returns a file of a packaged chart, or nil.
func fileInArchive(compressed []byte, name string) []byte {
	plain, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil
	}
	entries := tar.NewReader(io.LimitReader(plain, maxChartBytes))
	for header, err := entries.Next(); err == nil; header, err = entries.Next() {
		if _, within, _ := strings.Cut(header.Name, "/"); within == name {
			text, _ := io.ReadAll(io.LimitReader(entries, maxFileBytes)) // A render reports a damaged archive.
			return text
		}
	}
	return nil
}
