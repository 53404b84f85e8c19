// Package walker finds the manifests under the paths that the user named, and reads them.
package walker

import (
	"context"
	"io"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// StdinPath is the path that stands for standard input.
const StdinPath = "-"

// Options says how paths are read and reported.
type Options struct {
	// Tree holds the files. Each path is confined to its own repository, as source.Tree.From says.
	Tree *source.Tree
	// Stdin is read for the path "-".
	Stdin io.Reader
	// StdinName is the path to report for it. The default is "stdin".
	StdinName string
	// Omit lists files and directories that a walk passes over without a word. A named path is still read.
	Omit []string
	// Excludes, if set, says by its real path what a walk does not enter, and lists as skipped.
	Excludes func(resolved string) bool
	// Checkouts, if set, tells what a sparse checkout lacks.
	Checkouts *gitrev.Checkouts
	// Remotes, if set, finds what builds name in other repositories.
	Remotes *remote.Resolver
	// SourceDir is the kustomization or chart that Stdin was rendered from, if that is known.
	SourceDir string
	// Progress, if set, is told after each file how many are done. Calls do not overlap.
	Progress func(done, total int)
}

// Read returns what the paths hold, as one target. An error means that a named path could not be read, or that ctx
// ended. All else that is wrong is among the input's problems.
func Read(ctx context.Context, paths []string, options Options) (manifest.Input, error) {
	found, err := Find(ctx, paths, options)
	if err != nil {
		return manifest.Input{}, err
	}
	return found.Together(), nil
}

// ServeWorker never returns if this process was started to build and render for another. See worker.Serve.
// Others are the tasks of the packages above this one.
func ServeWorker(others ...worker.Handler) {
	worker.Serve(append(others, kustomize.Task(), kustomize.MergeTask(), helm.Task())...)
}
