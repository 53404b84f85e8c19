package helm

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/source"
)

const valuesFile = "values.yaml"

// Layer is values as Helm is given them in one file.
type Layer struct {
	// Name is the file's report path.
	Name string
	Text []byte
	// Written, if not nil, replaces the file as the places where the values were written, the one that wins first. Each
	// is of the kind manifest.ValuesKind.
	Written []*manifest.Object
	// Path is real, and is set by ReadLayers.
	Path string

	err error
}

// ReadLayers reads values files that the user named. A render reports those that cannot be read.
func ReadLayers(tree *source.Tree, paths ...string) []Layer {
	layers := make([]Layer, len(paths))
	for i, path := range paths {
		text, err := tree.From(path).ReadFile(path, maxChartBytes)
		layers[i] = Layer{Name: tree.ReportPath(path), Text: text, Path: tree.RealPath(path)}
		if err != nil {
			layers[i].err = &fileError{path, err}
		}
	}
	return layers
}

// Places returns where the values were written, the place that wins first.
func (l Layer) Places() []*manifest.Object {
	if l.Written != nil {
		return l.Written
	}
	documents, _ := new(document.Reader).Documents(document.File{Name: l.Name, Text: string(l.Text)}) // A render reports it.
	if len(documents) == 0 {
		return nil
	}
	return []*manifest.Object{{Kind: manifest.ValuesKind, Name: l.Name, Value: documents[0].Value, Origin: documents[0].Origin}}
}

// Defaults returns the chart's own values. Their text is nil if it has none.
func (c Chart) Defaults() Layer {
	b := c.bundle()
	layer := Layer{Name: c.Tree.ReportPath(b.join(valuesFile))}
	if c.Tree.IsDir(c.Path) {
		layer.Text = readSmall(c.Tree, b.join(valuesFile))
	} else {
		archive, _ := c.Tree.ReadFile(c.Path, maxChartBytes) // A render reports it.
		layer.Text = fileInArchive(archive, valuesFile)
	}
	if b.isElsewhere() || !c.Tree.IsDir(c.Path) {
		layer.Written = layer.Places()
		for _, place := range layer.Written {
			place.Origin = nil
		}
	}
	return layer
}

// places returns where all values were written, the place that wins first. One that no finding can point at has no Origin.
func (c Chart) places() []*manifest.Object {
	var places []*manifest.Object
	for _, layer := range slices.Backward(c.Values) {
		places = append(places, layer.Places()...)
	}
	return append(places, c.Defaults().Places()...)
}

func (c Chart) valuesFiles() []file {
	files := make([]file, len(c.Values))
	for i, layer := range c.Values {
		files[i] = file{layer.Name, layer.Text}
	}
	return files
}
