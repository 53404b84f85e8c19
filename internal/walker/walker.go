// Package walker finds the manifests under the paths that the user named, and reads them.
package walker

import (
	"context"
	"io"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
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
	// Exclude lists files and directories that a walk passes over without a word. A named path is still read.
	Exclude []string
	// Lent lists, by real directory, regular files from elsewhere that a walk finds there under their own names. It
	// spares a copy of a tree from holding them. A build or a chart does not see them.
	Lent map[string][]string
	// SourceDir is the kustomization or chart that Stdin was rendered from, if that is known.
	SourceDir string
	// Charts are rendered, and count as loose files do.
	Charts []helm.Chart
	// ServerVersion, if set, gives the Kubernetes version to render Charts for. The loose objects may hold a snapshot.
	ServerVersion func(loose []*manifest.Object) string
	// Namespace is that of objects without one. The default is "default".
	Namespace string
	// Progress, if set, is told after each file how many are done. Calls do not overlap.
	Progress func(done, total int)
}

// Read returns what the paths hold, as one target. An error means that a named path could not be read, that a chart
// needs a helm which is not there, or that ctx ended. All else that is wrong is among the input's problems.
func Read(ctx context.Context, paths []string, options Options) (manifest.Input, error) {
	found, err := readParts(ctx, paths, options)
	if err != nil {
		return manifest.Input{}, err
	}
	return found.together(), nil
}

// Cluster is what belongs to one cluster.
type Cluster struct {
	// Root is the report path of the kustomization's directory, if the cluster is one of several and is its build.
	Root  string
	Input manifest.Input
}

// ReadClusters is Read, except that it keeps overlays apart: if two kustomizations define one object differently, each
// kustomization is a cluster, and all else that was found is one more.
func ReadClusters(ctx context.Context, paths []string, options Options) ([]Cluster, error) {
	found, err := readParts(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	if clash, several := found.clash(options.Namespace); several {
		return found.apart(clash, options.Namespace), nil
	}
	return []Cluster{{Input: found.together()}}, nil
}
