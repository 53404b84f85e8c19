// Package helm renders charts with Helm's library, and points rendered objects at the templates they came from.
package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// ChartFile marks a directory as a chart.
const ChartFile = "Chart.yaml"

// Chart is a chart and what it is to be rendered with.
type Chart struct {
	// Tree holds the chart, and Path is its directory or archive.
	Tree *source.Tree
	Path string
	// Values are files. The last wins.
	Values []string
	// Namespace is the release's, and that of every object which has none. The default is "default".
	Namespace string
	// Release is the release's name. The default is the chart's.
	Release string
	// KubeVersion is the cluster's version. The default is DefaultKubeVersion.
	KubeVersion string
	// CustomAPIs are those that the cluster serves besides the built-in ones, in the form of APIsOf.
	CustomAPIs []string
	// HooksInTurn says that Helm itself runs the hooks, one after another. Whoever only applies its output does not.
	HooksInTurn bool
	// ReleaseSecret says that Helm keeps its record of the release in the release's namespace.
	ReleaseSecret bool
	// MaxTime replaces the limit on the time of a render.
	MaxTime time.Duration

	digest string
}

// Render renders a first install, as `helm template --include-crds` does. A chart that does not render gives an
// input/build-failed problem; an error means that ctx ended, or that no worker can start.
func (c Chart) Render(ctx context.Context) (manifest.Input, error) {
	r, err := c.request()
	c.digest = r.digest()
	if err != nil {
		return c.unreadable(err), nil
	}
	task := Task()
	task.MaxTime = cmp.Or(c.MaxTime, task.MaxTime)
	// Most charts ask for no custom API, and so are rendered once for all clusters.
	rendered, err := task.Do(ctx, r)
	if r.CustomAPIs = rendered.Asks.among(slices.Concat(c.CustomAPIs, rendered.ownAPIs())); len(r.CustomAPIs) > 0 {
		rendered, err = task.Do(ctx, r)
	}
	switch killed, wasKilled := errors.AsType[worker.Killed](err); {
	case wasKilled:
		return c.failed(killed.Error()), nil
	case err != nil:
		return manifest.Input{}, err
	case rendered.Failure != "":
		return c.failed(rendered.Failure), nil
	}
	in := c.read(rendered)
	if c.HooksInTurn {
		queueHooks(in.Objects, r.Namespace+"/"+r.Release)
	}
	if c.ReleaseSecret {
		secret, err := releaseSecret(r.Namespace, r.Release, manifest.RenderedFrom(c.Home()))
		if err != nil {
			return manifest.Input{}, err
		}
		in.Implied = append(in.Implied, secret)
	}
	return in, nil
}

// NoteReads reads what a render would, so that the tree knows those files as inputs.
func (c Chart) NoteReads() {
	_, _ = c.request() // What cannot be read is a render's to report.
}

// request reads all that the render needs. With an error, it holds what was read so far.
func (c Chart) request() (request, error) {
	r := request{
		Release:     cmp.Or(c.Release, defaultRelease(c.Tree, c.Path)),
		Namespace:   cmp.Or(c.Namespace, "default"),
		KubeVersion: c.KubeVersion,
	}
	var chartErr, valuesErr error
	for _, path := range c.Values {
		text, err := readWhole(c.Tree.From(path), path)
		valuesErr = cmp.Or(valuesErr, err)
		r.Values = append(r.Values, file{Name: c.Tree.ReportPath(path), Text: text})
	}
	if c.Tree.IsDir(c.Path) {
		r.Files, chartErr = readFiles(c.Tree, c.Path, r.Values)
	} else {
		r.Archive, chartErr = readWhole(c.Tree, c.Path)
	}
	return r, cmp.Or(chartErr, valuesErr)
}

func (r request) digest() string {
	texts := []string{string(r.Archive)}
	for _, f := range r.Files {
		texts = append(texts, f.Name, string(f.Text))
	}
	for _, f := range r.Values {
		texts = append(texts, string(f.Text))
	}
	return manifest.Digest(texts...)
}

// Metadata returns what the Chart.yaml in dir holds, which is absent if it cannot be read.
func Metadata(tree *source.Tree, dir string) manifest.Value {
	value, _ := document.ParseValue(ChartFile, readSmall(tree, filepath.Join(dir, ChartFile)))
	return value
}

func defaultRelease(tree *source.Tree, dir string) string {
	const maxRelease = 53
	if name := Metadata(tree, dir).Get("name").Text(); len(name) <= maxRelease && len(validation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	return "release-name"
}

// Home returns the report path of the file that stands for the whole chart.
func (c Chart) Home() string {
	if path := filepath.Join(c.Path, ChartFile); c.Tree.IsFile(path) {
		return c.Tree.ReportPath(path)
	}
	return c.Tree.ReportPath(c.Path)
}

func (c Chart) read(rendered response) manifest.Input {
	home := c.Home()
	in := manifest.Input{First: home}
	layers := sync.OnceValue(c.layers)
	templates := map[string]bool{}
	for _, out := range rendered.Documents {
		origin := &manifest.Templated{RenderedFrom: manifest.RenderedFrom(home), Layers: layers, Varies: out.Varies, InstalledOnce: out.InCRDs}
		if path := templateFile(c.Tree, c.Path, out.Template); path != "" {
			origin.RenderedFrom = manifest.RenderedFrom(c.Tree.ReportPath(path))
			templates[path] = true
		}
		in.Append(c.readDocument(out, origin))
	}
	in.Files = 1 + len(templates) + len(c.Values)
	if metadata, _ := document.ParseValue(ChartFile, rendered.Metadata); metadata.Get("kubeVersion").IsSet() {
		in.Objects = append(in.Objects, c.readMetadata(rendered.Metadata)...)
	}
	return in
}

func (c Chart) readDocument(out output, origin *manifest.Templated) manifest.Input {
	in := document.Read(string(origin.RenderedFrom), fmt.Appendf(nil, "# Source: %s\n%s\n", out.Template, out.Text))
	for _, o := range in.Objects {
		o.Origin = origin
		// helm install gives the release's namespace to the objects that have none, and helm template does not.
		o.Namespace = cmp.Or(o.Namespace, c.Namespace)
		o.IdleHook = document.IsIdleHook(o)
	}
	for i := range in.Problems {
		in.Problems[i].Location = origin.Locate(manifest.Spot{})
		in.Problems[i].Related = nil
	}
	for i := range in.Skipped {
		in.Skipped[i].Line = 0
	}
	return in
}

// readMetadata returns Chart.yaml as the object whose kubeVersion is held against a snapshot.
func (c Chart) readMetadata(text []byte) []*manifest.Object {
	objects := document.Read(c.Home(), text).Objects
	for _, o := range objects {
		if !strings.HasSuffix(c.Home(), ChartFile) {
			o.Origin = manifest.RenderedFrom(c.Home())
		}
	}
	return objects
}

// layers returns the values files, the one that wins first.
func (c Chart) layers() []*manifest.Object {
	var layers []*manifest.Object
	for _, path := range slices.Backward(c.valuesFiles()) {
		name := c.Tree.ReportPath(path)
		text, _ := c.Tree.From(path).ReadFile(path, maxChartBytes) // A chart need not have values of its own.
		documents, _ := new(document.Reader).Documents(document.File{Name: name, Text: string(text)})
		if len(documents) > 0 {
			layers = append(layers, &manifest.Object{Kind: manifest.ValuesKind, Name: name, Value: documents[0].Value, Origin: documents[0].Origin})
		}
	}
	return layers
}

func (c Chart) valuesFiles() []string {
	return append([]string{filepath.Join(c.Path, "values.yaml")}, c.Values...)
}
