package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// ValuesFile holds a chart's own values.
const ValuesFile = "values.yaml"

// Layer is values as Helm is given them in one file, or by one Flag.
type Layer struct {
	// Name is the file's report path, or the key that a Flag sets.
	Name string
	Text []byte
	// Content is the remote that holds the file, if any.
	Content *remote.Content
	// Written, if not nil, replaces the file as the places where the values were written, the one that wins first.
	Written []Place
	// Path is real, and is set for a file that was read by itself.
	Path string

	flag              Flag
	isPacked, isExact bool
	err               error
}

// Place is where some values were written.
type Place struct {
	Values manifest.Value
	// Origin locates a path within Values. It is nil if no finding can point there, and File then names the place.
	Origin manifest.Origin
	File   string
	// IsSecret says that no message may quote the values. FilledSecrets and IsRemote are as of a manifest.Object.
	IsSecret, IsRemote bool
	FilledSecrets      []string

	// under is the path of the subchart whose own values these are.
	under manifest.Path
}

// PlaceIn returns the place of values that an object holds.
func PlaceIn(holder *manifest.Object, values manifest.Value, origin manifest.Origin) Place {
	return Place{Values: values, Origin: origin, IsSecret: holder.Kind == "Secret", IsRemote: holder.Remote, FilledSecrets: holder.FilledSecrets}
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

// LayerOf returns values that were put together in memory. Their numbers keep their types: a template prints a million
// that came from a file as 1e+06, and one that came from --set in full.
func LayerOf(values map[string]any, written []Place) (Layer, error) {
	text, err := json.Marshal(withFractions(values))
	return Layer{Name: "values", Text: text, Written: append([]Place{}, written...), isExact: true}, err
}

// withFractions returns a copy in which no float64 is written like an integer.
func withFractions(value any) any {
	switch value := value.(type) {
	case map[string]any:
		entries := make(map[string]any, len(value))
		for key, entry := range value {
			entries[key] = withFractions(entry)
		}
		return entries
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withFractions(item)
		}
		return items
	case float64:
		text := strconv.FormatFloat(value, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return json.Number(text)
	}
	return value
}

// ValuesOf returns a mapping as Helm reads it from a file, in which every number is a float64.
func ValuesOf(mapping manifest.Value) map[string]any {
	values := map[string]any{}
	if mapping.Kind() == manifest.Map {
		_ = json.Unmarshal([]byte(mapping.String()), &values) // A Value is always JSON.
	}
	return values
}

// Places returns where the values were written, the place that wins first.
func (l Layer) Places() []Place {
	if l.Written != nil {
		return l.Written
	}
	documents, _ := new(document.Reader).Documents(document.File{Name: l.Name, Text: string(l.Text)}) // A render reports it.
	var places []Place
	for _, d := range slices.Backward(documents) {
		place := Place{Values: d.Value, Origin: d.Origin, File: l.Name, IsRemote: l.Content.IsRemote()}
		if l.isPacked || l.Content != nil && l.Content.IsElsewhere {
			place.Origin = nil
		}
		places = append(places, place)
	}
	return places
}

// Defaults returns the chart's own values. Their text is nil if it has none.
func (c Chart) Defaults() Layer {
	layer, _ := c.ReadLayer(ValuesFile) // A render reports a file that cannot be read.
	return layer
}

// ReadLayer reads a values file of the chart, by its way from the chart's directory.
func (c Chart) ReadLayer(name string) (Layer, error) {
	return c.Library.layer(layerKey{c.Tree, c.Path, name}, func() (Layer, error) { return c.bundle().layer(name) })
}

func (b *bundle) layer(name string) (Layer, error) {
	name = strings.TrimPrefix(path.Clean("/"+name), "/")
	layer := Layer{Name: b.tree.ReportPath(b.join(name)), Content: b.content, isPacked: !b.tree.IsDir(b.path)}
	var err error
	if !layer.isPacked {
		layer.Path = b.tree.RealPath(b.join(name))
		layer.Text, err = b.tree.ReadFile(b.join(name), maxFileBytes)
		return layer, err
	}
	archive, err := b.tree.ReadFile(b.path, maxChartBytes)
	if layer.Text = fileInArchive(archive, name); err == nil && layer.Text == nil {
		err = fs.ErrNotExist
	}
	return layer, err
}

// defaults returns the places of the chart's own values, and then those of its dependencies. Its values lie under a path.
func (b *bundle) defaults(under manifest.Path) []Place {
	own, _ := b.layer(ValuesFile) // A render reports a file that cannot be read.
	places := own.Places()
	for i := range places {
		places[i].under = under
	}
	for _, d := range b.dependencies {
		if d.chart != nil {
			places = append(places, d.chart.defaults(under.With(d.alias))...)
		}
	}
	for _, f := range b.files {
		if dir := path.Dir(f.Name); path.Dir(dir) == "charts" && path.Base(f.Name) == ChartFile {
			sub := &bundle{tree: b.tree, path: b.join(dir), content: b.content}
			for _, alias := range b.aliasesOf(Metadata(sub.tree, sub.path).Get("name").Text()) {
				places = append(places, sub.defaults(under.With(alias))...)
			}
		}
	}
	return places
}

// aliasesOf returns the names under which a chart in the charts directory is rendered.
func (b *bundle) aliasesOf(name string) []string {
	aliases := []string{name}
	list, _ := b.dependencyList()
	for _, item := range list.Value.Get("dependencies").Items() {
		if item.Get("name").Text() == name && item.Get("alias").IsSet() {
			aliases = append(aliases, item.Get("alias").Text())
		}
	}
	return aliases
}

// places returns where all values were written, the place that wins first.
func (r *Rendering) places() []Place {
	var places []Place
	for _, layer := range slices.Backward(r.chart.layers()) {
		places = append(places, layer.Places()...)
	}
	for _, place := range r.gathering.defaults() {
		if len(r.chart.OwnValues) == 0 || len(place.under) > 0 {
			places = append(places, place)
		}
	}
	return places
}

// layers returns all that the chart is given, the one that wins last.
func (c Chart) layers() []Layer { return slices.Concat(c.OwnValues, c.Values) }

func unreadAmong(layers []Layer) error {
	for _, layer := range layers {
		if layer.err != nil {
			return layer.err
		}
	}
	return nil
}

// A sentLayer is a Layer on its way to a worker.
type sentLayer struct {
	Name    string
	Text    []byte
	IsExact bool
	Flag    Flag
}

func sent(layers []Layer) []sentLayer {
	var all []sentLayer
	for _, layer := range layers {
		all = append(all, sentLayer{layer.Name, layer.Text, layer.isExact, layer.flag})
	}
	return all
}

// A layerError says which of some layers Helm refuses.
type layerError struct {
	index int
	error
}

// merge runs in a worker.
func merge(layers []sentLayer) (map[string]any, error) {
	merged := map[string]any{}
	for i, layer := range layers {
		if layer.Flag != "" {
			if err := layer.Flag.Assign(merged, layer.Name, string(layer.Text)); err != nil {
				return nil, layerError{i, fmt.Errorf("%s %s does not fit the values before it: %w", layer.Flag, layer.Name, err)}
			}
			continue
		}
		var values map[string]any
		var err error
		if layer.IsExact {
			err = kubejson.Unmarshal(layer.Text, &values)
		} else {
			values, err = loader.LoadValues(bytes.NewReader(layer.Text))
		}
		if err != nil {
			return nil, layerError{i, fmt.Errorf("failed to parse %s: %w", layer.Name, err)}
		}
		merged = loader.MergeMaps(merged, values)
	}
	return merged, nil
}
