package run

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

func everything(string) gitrev.Need { return gitrev.Copied }
func nothing(string) gitrev.Need    { return gitrev.Unneeded }

// manifests is what a walk needs. Creating thousands of files would be a large part of the run.
func manifests(path string) gitrev.Need {
	switch {
	case walker.IsKustomization(path) || filepath.Base(path) == helm.ChartFile:
		return gitrev.Copied
	case walker.Reads(path):
		return gitrev.Read
	default:
		return gitrev.Unneeded
	}
}

// fetch copies what the base's targets can read. In a repository that holds more than manifests, that is a small part.
func (b *baseCopy) fetch(ctx context.Context) error {
	added, err := b.Add(ctx, b.walked, manifests)
	// A kustomization may read any file below it, and what it names elsewhere may be another kustomization.
	for whole := b.whole; err == nil; whole = nil {
		for _, file := range added {
			if filepath.Base(file) == helm.ChartFile {
				whole = append(whole, filepath.Dir(file))
				b.borrowIgnored(ctx, filepath.Join(filepath.Dir(file), "charts"))
			}
			if walker.IsKustomization(file) {
				whole = append(append(whole, filepath.Dir(file)), b.namedBy(ctx, file)...)
			}
		}
		if len(whole) == 0 {
			break
		}
		added, err = b.Add(ctx, whole, everything)
	}
	if err != nil {
		return err
	}
	for _, chart := range b.whole {
		b.borrowIgnored(ctx, filepath.Join(chart, "charts"))
	}
	if b.lent, err = b.Lent(); err != nil {
		return err
	}
	return b.Link()
}

// namedBy returns the paths of the base that a kustomization may name. Taking every string in it for one needs no
// knowledge of its fields, and a wrong guess costs only a copy.
func (b *baseCopy) namedBy(ctx context.Context, kustomization string) []string {
	// The build reports a kustomization that cannot be read.
	text, _ := readFile(b.Path(kustomization), document.MaxFileSize)
	value, _ := document.ParseValue(kustomization, text)
	var paths []string
	eachString(value, func(text string) {
		// A generator names a file as key=path.
		name := filepath.FromSlash(text[strings.Index(text, "=")+1:])
		switch path := filepath.Join(filepath.Dir(kustomization), name); {
		case name == "":
		case b.Has(path):
			paths = append(paths, path)
		default:
			b.borrowIgnored(ctx, path)
		}
	})
	return paths
}

// borrowIgnored gives the base the work tree's copy of what a build needs and git is told to leave out, such as a
// generator's file of secrets or the dependencies that Helm downloads. A file that cannot be copied fails that build.
func (b *baseCopy) borrowIgnored(ctx context.Context, root string) {
	if _, err := b.head.tree.From(root).Stat(root); err != nil || !b.Contains(root) {
		return
	}
	ignored := b.Ignored(ctx, root)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !b.Has(path) && (ignored || b.Ignored(ctx, path)) {
			return b.Borrow(path)
		}
		return err
	})
}

func eachString(v manifest.Value, visit func(string)) {
	if v.Kind() == manifest.String {
		visit(v.Str())
	}
	for _, value := range v.Entries() {
		eachString(value, visit)
	}
	for _, item := range v.Items() {
		eachString(item, visit)
	}
}

// readFile reads at most one byte more than limit, which is for whoever parses the text to report.
func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	return io.ReadAll(io.LimitReader(file, limit+1))
}
