package walker

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// trace points rendered objects at the kustomization or chart in options.SourceDir. Without one it tries the working
// directory, if the objects say that they came from there. What cannot be traced keeps its place in the rendered text.
func trace(ctx context.Context, in *manifest.Input, options Options) error {
	dir, guessed := options.SourceDir, options.SourceDir == ""
	tree := options.Tree.From(dir)
	if !guessed && !tree.IsDir(dir) {
		return fmt.Errorf("the source directory %s is not a directory", dir)
	}
	if guessed && !tree.IsFile(helm.ChartFile) && !kustomize.Exists(tree, ".") {
		return nil
	}
	l := &Listing{tree: tree, kustomizations: []*file{{name: dir}}}
	rest := helm.Trace(tree, in.Objects, dir, guessed, tree.ReportPath)
	if !guessed || slices.ContainsFunc(rest, kustomize.HasOrigin) {
		return kustomize.NewLoader(tree, l.nameOf).WithRemotes(options.Remotes.Unrecorded()).Trace(ctx, tree.RealPath(filepath.Clean(dir)), rest, guessed)
	}
	return nil
}
