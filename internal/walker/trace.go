package walker

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/document"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// trace points rendered objects at the kustomization or chart in options.SourceDir. Without one it tries the working
// directory, if the objects say that they came from there. What cannot be traced keeps its place in the rendered text.
func trace(in *manifest.Input, options Options) error {
	dir, guessed := options.SourceDir, options.SourceDir == ""
	if info, err := os.Stat(dir); !guessed && (err != nil || !info.IsDir()) {
		return fmt.Errorf("the source directory %s is not a directory", dir)
	}
	if _, err := os.Stat(helm.ChartFile); guessed && err != nil && !kustomize.Exists(".") {
		return nil
	}
	l := &listing{root: resolveRoot(options.Root), kustomizations: []*file{{name: dir}}}
	Relocate(in, func() {
		rest := helm.Trace(in.Objects, dir, guessed, func(path string) string { return ReportPath(l.root, path) })
		if !guessed || slices.ContainsFunc(rest, kustomize.HasOrigin) {
			kustomize.NewLoader(l.nameOf).Trace(RealPath(filepath.Clean(dir)), rest, guessed)
		}
	})
	return nil
}

// Relocate calls move, which gives objects of in new origins. The problems in their metadata move with them.
func Relocate(in *manifest.Input, move func()) {
	before := make(map[*manifest.Object]manifest.Origin, len(in.Objects))
	for _, o := range in.Objects {
		before[o] = o.Origin
	}
	move()
	in.Problems = slices.DeleteFunc(in.Problems, func(p manifest.Problem) bool {
		return p.Rule == document.RuleInvalidMetadata && p.Object != nil && p.Object.Origin != before[p.Object]
	})
	for _, o := range in.Objects {
		if o.Origin != before[o] {
			in.Problems = append(in.Problems, document.CheckMetadata(o)...)
		}
	}
}
