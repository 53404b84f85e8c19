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

// Trace points rendered objects at the kustomization or chart in options.SourceDir. Without one it tries the working
// directory, if the objects say that they came from there. What cannot be traced keeps its place in the rendered text.
func Trace(in *manifest.Input, options Options) error {
	dir := options.SourceDir
	_, err := os.Stat(filepath.Join(dir, helm.ChartFile))
	isChart, isKustomization := err == nil, kustomize.Exists(dir)
	if dir != "" && !isChart && !isKustomization {
		return fmt.Errorf("the source directory %s has neither a kustomization nor a %s", dir, helm.ChartFile)
	}
	if !isChart && !isKustomization {
		return nil
	}
	l := &listing{root: resolveRoot(options.Root), kustomizations: []*file{{name: dir}}}
	Relocate(in, func() {
		rest := in.Objects
		if isChart {
			rest = helm.Trace(rest, dir, dir == "", func(path string) string { return ReportPath(l.root, path) })
		}
		if isKustomization && (dir != "" || slices.ContainsFunc(rest, kustomize.HasOrigin)) {
			kustomize.NewLoader(l.nameOf).Load(resolve(filepath.Clean(dir))).Trace(rest, dir == "")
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
