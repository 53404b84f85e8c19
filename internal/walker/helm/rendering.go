package helm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// Rendering is what came of a render. With a Failure or anything Missing, it has no Documents.
type Rendering struct {
	// Documents are in the order of helm template: those of crds, the manifests, the hooks.
	Documents []Document
	// Metadata is Chart.yaml as an object, if it has a kubeVersion to hold against a snapshot.
	Metadata []*manifest.Object
	Failure  *Failure
	Missing  []Missing
	Reads    Reads
	Asks     Questions

	chart   Chart
	root    *bundle
	release string
}

// Document is one document that a template gave, or a whole file of crds.
type Document struct {
	Text   string
	Origin *manifest.Templated
	// IsTest marks a hook that runs for helm test, whatever else it runs for.
	InCRDs, IsHook, IsTest bool
	// Content is the remote that holds the template, if any.
	Content *remote.Content

	// template is the chart's name, then a path within it.
	template string
	places   func() []*manifest.Object
}

// digest stands for all that was to be rendered.
func (r *Rendering) digest() string {
	texts := []string{r.Reads.Digest}
	for _, layer := range r.chart.Values {
		texts = append(texts, string(layer.Text))
	}
	return manifest.Digest(texts...)
}

// lacks notes a dependency that is switched on, and is not to be had.
func (r *Rendering) lacks(a absence) {
	if u, isUnasked := errors.AsType[unasked](a.cause); isUnasked {
		if _, missing := r.chart.Remotes.Open(u.Request); missing != nil {
			a.cause = missing
		}
	}
	if missing, isRemote := errors.AsType[*remote.Missing](a.cause); isRemote {
		r.Missing = append(r.Missing, a.report(missing, r.chart.namespace(), r.digest()))
	} else if r.Failure == nil {
		r.Failure = &Failure{Cause: a.cause.Error(), At: a.at, help: "Correct the dependency, or put it in the chart's charts directory."}
	}
}

func (r *Rendering) read(rendered response) {
	r.release = rendered.Release
	places := sync.OnceValue(r.chart.places)
	layers := sync.OnceValue(func() []*manifest.Object {
		return slices.DeleteFunc(slices.Clone(places()), func(place *manifest.Object) bool { return place.Origin == nil })
	})
	for _, out := range rendered.Documents {
		holder, path := r.root.find(out.Template)
		origin := holder.originOf(path)
		origin.Layers = layers
		origin.Varies = out.Varies
		origin.InstalledOnce = out.InCRDs
		r.Documents = append(r.Documents, Document{
			Text: out.Text, Origin: origin, InCRDs: out.InCRDs, IsHook: out.IsHook, IsTest: out.IsTest, Content: holder.content,
			template: out.Template, places: places,
		})
	}
	if metadata, _ := document.ParseValue(ChartFile, rendered.Metadata); metadata.Get("kubeVersion").IsSet() {
		home := r.root.home()
		r.Metadata = document.Read(home, rendered.Metadata).Objects
		for _, o := range r.Metadata {
			if r.root.isElsewhere() || !strings.HasSuffix(home, ChartFile) {
				o.Origin = r.root.originOf("")
			}
		}
	}
}

// originOf returns the origin of what the file at path gave, or for "" the chart as a whole.
func (b *bundle) originOf(path string) *manifest.Templated {
	origin := &manifest.Templated{Layers: func() []*manifest.Object { return nil }}
	if path == "" {
		origin.RenderedFrom = manifest.RenderedFrom(b.home())
	} else {
		origin.RenderedFrom = manifest.RenderedFrom(b.tree.ReportPath(path))
	}
	if b.isElsewhere() {
		origin.Owner = b.inRepository(origin.RenderedFrom.Start())
	}
	return origin
}

// Input returns the objects, as `helm install` creates them, or else the problems.
func (r *Rendering) Input() (manifest.Input, error) {
	c := r.chart
	in := manifest.Input{First: r.root.originOf("").Start().File, Files: 1}
	for _, missing := range r.Missing {
		in.Problems = append(in.Problems, missing.Problem)
		in.Gaps = append(in.Gaps, missing.Gap)
		in.MayBeEmpty = true
	}
	if r.Failure != nil {
		in.Problems = append(in.Problems, r.problem())
	}
	if len(in.Problems) > 0 {
		return in, nil
	}
	files := map[manifest.RenderedFrom]bool{manifest.RenderedFrom(r.root.home()): true}
	for _, d := range r.Documents {
		files[d.Origin.RenderedFrom] = true
		in.Append(d.read(c.Namespace))
	}
	in.Files = len(files) + len(c.Values)
	in.Objects = append(in.Objects, r.Metadata...)
	if c.HooksInTurn {
		queueHooks(in.Objects, c.namespace()+"/"+r.release)
	}
	if c.ReleaseSecret {
		var origin manifest.Origin = manifest.RenderedFrom(r.root.home())
		if r.root.isElsewhere() {
			origin = r.root.originOf("")
		}
		secret, err := releaseSecret(c.namespace(), r.release, origin)
		if err != nil {
			return manifest.Input{}, err
		}
		in.Implied = append(in.Implied, secret)
	}
	return in, nil
}

func (d Document) read(namespace string) manifest.Input {
	in := document.Read(string(d.Origin.RenderedFrom), fmt.Appendf(nil, "# Source: %s\n%s\n", d.template, d.Text))
	for _, o := range in.Objects {
		o.Origin = d.Origin
		// helm install gives the release's namespace to the objects that have none, and helm template does not.
		o.Namespace = cmp.Or(o.Namespace, namespace)
		o.IdleHook = document.IsIdleHook(o)
		o.Remote = d.Content.IsRemote()
	}
	for i := range in.Problems {
		in.Problems[i].Location = d.Origin.Locate(manifest.Spot{})
		in.Problems[i].Related = nil
	}
	for i := range in.Skipped {
		in.Skipped[i].Line = 0
	}
	return in
}
