package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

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

	chart     Chart
	gathering *gathering
	request   request
	release   string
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
	tracer   *tracer
}

// Digest stands for all that was to be rendered.
func (r *Rendering) Digest() string {
	texts := []string{r.Reads.Digest}
	for _, layer := range r.chart.layers() {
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
		r.Missing = append(r.Missing, reportMissing(missing, r.chart.inRepository(a.at), r.chart.namespace(), r.Digest()))
	} else if r.Failure == nil {
		r.Failure = &Failure{Cause: a.cause.Error(), At: r.chart.inRepository(a.at), help: "Correct the dependency, or put it in the chart's charts directory."}
	}
}

func (r *Rendering) read(ctx context.Context, rendered response) {
	r.release = rendered.Release
	tracer := r.newTracer(ctx, rendered.Documents)
	for _, out := range rendered.Documents {
		origin := r.originOf(out.Template)
		origin.Varies = out.Varies
		origin.InstalledOnce = out.InCRDs
		r.Documents = append(r.Documents, Document{
			Text: out.Text, Origin: origin, InCRDs: out.InCRDs, IsHook: out.IsHook, IsTest: out.IsTest,
			Content: r.gathering.placeOf(out.Template).holder.content, template: out.Template, tracer: tracer,
		})
	}
	if rendered.Metadata == nil {
		return
	}
	home := r.gathering.placeOf("")
	r.Metadata = document.Read(home.name, rendered.Metadata).Objects
	for _, o := range r.Metadata {
		if home.holder.isElsewhere() || !strings.HasSuffix(home.name, ChartFile) {
			o.Origin = r.originOf("")
		}
	}
}

// originOf returns the origin of what a template gave, or for "" of the chart as a whole.
func (r *Rendering) originOf(template string) *manifest.Templated {
	c, place := &r.chart, r.gathering.placeOf(template)
	origin := &manifest.Templated{RenderedFrom: manifest.RenderedFrom(place.name)}
	switch {
	case !place.holder.isElsewhere():
	case c.OwnsDependencies:
		origin.Owner = func() manifest.Location { return remote.Through(c.Owner(), origin.RenderedFrom.Start()) }
	default:
		origin.Owner = func() manifest.Location { return c.inRepository(line{place.holder, origin.RenderedFrom.Start()}) }
	}
	return origin
}

// Input returns the objects, as `helm install` creates them, or else the problems.
func (r *Rendering) Input() (manifest.Input, error) {
	c := r.chart
	home := manifest.RenderedFrom(r.gathering.placeOf("").name)
	in := manifest.Input{First: r.originOf("").Start().File, Files: 1}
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
	files := map[manifest.RenderedFrom]bool{home: true}
	for _, d := range r.Documents {
		files[d.Origin.RenderedFrom] = true
		in.Append(d.installedIn(c.Namespace))
	}
	in.Files = len(files) + len(c.Values)
	in.Objects = append(in.Objects, r.Metadata...)
	if c.HooksInTurn {
		QueueHooks(in.Objects, c.namespace()+"/"+r.release)
	}
	if c.ReleaseSecret {
		var origin manifest.Origin = home
		if r.gathering.root().isElsewhere() {
			origin = r.originOf("")
		}
		secret, err := releaseSecret(c.namespace(), r.release, origin)
		if err != nil {
			return manifest.Input{}, err
		}
		in.Implied = append(in.Implied, secret)
	}
	return in, nil
}

// installedIn returns the objects as helm install creates them. Unlike helm template, it gives them a namespace.
func (d Document) installedIn(namespace string) manifest.Input {
	in := d.Read()
	for _, o := range in.Objects {
		o.Namespace = cmp.Or(o.Namespace, namespace)
		o.Origin = editsOnly{manifest.Relayed{Origin: d.Origin}, o.Origin}
	}
	return in
}

// Read returns the objects in the document, with what is wrong with its text. Their origins are those of OriginOf.
func (d Document) Read() manifest.Input {
	in := document.Read(string(d.Origin.RenderedFrom), fmt.Appendf(nil, "# Source: %s\n%s\n", d.template, d.Text))
	for _, o := range in.Objects {
		o.Origin = d.OriginOf(o.Value)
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
