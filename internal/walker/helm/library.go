package helm

import (
	"slices"

	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Library keeps the charts that were read, for all their releases. The zero Library is ready, and safe for concurrent use.
type Library struct {
	charts once.Map[chartKey, *gathering]
	layers once.Results[layerKey, Layer]
}

type layerKey struct {
	tree *source.Tree
	// path is that of a file, or of a chart with the file of that name.
	path, name string
}

// ReadLayer reads a values file, once. The Library may be nil.
func (l *Library) ReadLayer(tree *source.Tree, path string) (Layer, error) {
	return l.layer(layerKey{tree: tree, path: path}, func() (Layer, error) {
		text, err := tree.ReadFile(path, maxChartBytes)
		return Layer{Name: tree.ReportPath(path), Text: text, Path: tree.RealPath(path)}, err
	})
}

func (l *Library) layer(key layerKey, read func() (Layer, error)) (Layer, error) {
	if l == nil {
		return read()
	}
	return l.layers.Get(key, read)
}

type chartKey struct {
	tree            *source.Tree
	path            string
	content         *remote.Content
	remotes         *remote.Resolver
	valuesReadFiles bool
}

// gathered returns the chart's files, from its Library if it has one.
func (c Chart) gathered() *gathering {
	valuesReadFiles := slices.ContainsFunc(c.layers(), func(l Layer) bool { return mayReadFiles(file{Text: l.Text}) })
	if c.Library == nil {
		return c.gather(valuesReadFiles)
	}
	key := chartKey{c.Tree, c.Path, c.Content, c.Remotes, valuesReadFiles}
	return c.Library.charts.Get(key, func() *gathering { return c.gather(valuesReadFiles) })
}
