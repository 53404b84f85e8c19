package kustomize

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/kyaml/resid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// Built is a build for one cluster.
type Built struct {
	manifest.Input
	// Failed says that kustomize gave nothing, whether or not that is an error.
	Failed bool

	cluster helm.Cluster
	asks    []helm.Questions
}

// HasCharts reports whether any chart was rendered for it.
func (b Built) HasCharts() bool { return len(b.asks) > 0 }

// HoldsFor reports whether a build for another cluster is certain to give the same.
func (b Built) HoldsFor(cluster helm.Cluster) bool {
	return !slices.ContainsFunc(b.asks, func(q helm.Questions) bool { return q.TellApart(b.cluster, cluster) })
}

// BuildFor builds k as `kustomize build` does, with its charts rendered for the cluster, and returns its objects with origins
// in the source files. A build that fails gives an input/build-failed problem; an error means that ctx ended, or that no
// worker can start.
func (k *Kustomization) BuildFor(ctx context.Context, cluster helm.Cluster) (Built, error) {
	t := k.tree()
	if f, refused := t.refusal(); refused {
		return Built{Input: t.failed(f), Failed: true}, nil
	}
	if err := t.renderCharts(ctx, cluster); err != nil {
		return Built{}, err
	}
	built := Built{cluster: cluster}
	for _, r := range t.releases {
		built.asks = append(built.asks, r.asks)
	}
	if failure, refused := t.refusalOfCharts(); refused {
		built.Input = failure
		built.Failed = true
		return built, nil
	}
	var err error
	built.Input, err = t.result(ctx)
	built.Problems = append(t.outdated(), built.Problems...)
	built.Failed = !t.isBuilt
	return built, err
}

// A release is a chart as it renders in one namespace. A base that overlays put in two namespaces has two.
type release struct {
	chart     *chart
	in        *Kustomization
	namespace string

	// text is what helm would print, and resources what kustomize makes of that.
	text      []byte
	resources []resource
	size      size
	metadata  []*manifest.Object
	asks      helm.Questions
	missing   []helm.Missing
	// failure stops the build before it starts. flaw only explains a build that did fail.
	failure, flaw *fault
	related       []manifest.Related
}

// releaseOf returns nil for a chart that was not rendered.
func (t *tree) releaseOf(c *chart, nearest string) *release {
	i := slices.IndexFunc(t.releases, func(r *release) bool { return r.chart == c && r.namespace == c.namespace(nearest) })
	if i < 0 {
		return nil
	}
	return t.releases[i]
}

// listReleases adds the releases in and below k. It meets those of one chart in the order in which kustomize will.
func (t *tree) listReleases(k *Kustomization, nearest string) {
	nearest = cmp.Or(k.spec.Namespace, nearest)
	for _, c := range k.charts {
		if c.output == "" {
			continue
		}
		r := t.releaseOf(c, nearest)
		if r == nil {
			r = &release{chart: c, in: k, namespace: c.namespace(nearest)}
			t.releases = append(t.releases, r)
		}
		t.releasesInTurn = append(t.releasesInTurn, r)
	}
	for _, r := range k.references() {
		if r.dir != nil {
			t.listReleases(r.dir, nearest)
		}
	}
}

func (t *tree) renderCharts(ctx context.Context, cluster helm.Cluster) error {
	t.listReleases(t.root, "")
	errs := make([]error, len(t.releases))
	parallel.For(runtime.GOMAXPROCS(0), len(errs), func(i int) { errs[i] = t.releases[i].render(ctx, cluster) })
	for _, r := range t.releases {
		for _, rendered := range r.resources {
			t.renderedSecrets = append(t.renderedSecrets, secretValues(rendered.source.Value)...)
		}
	}
	return cmp.Or(errs...)
}

func (r *release) render(ctx context.Context, cluster helm.Cluster) error {
	c, args := r.chart.source, r.chart.args
	layers, failure, err := r.chart.layers(ctx)
	if err != nil || failure != "" {
		r.fail(failure)
		return err
	}
	c.Values = layers
	c.Namespace = r.namespace
	c.Release = cmp.Or(args.ReleaseName, helm.UnnamedRelease)
	c.NameTemplate = args.NameTemplate
	c.Cluster = helm.Cluster{KubeVersion: cmp.Or(args.KubeVersion, cluster.KubeVersion), CustomAPIs: cluster.CustomAPIs}
	if r.in.loader.controller.TellsVersion {
		c.KubeVersion = cmp.Or(cluster.KubeVersion, args.KubeVersion)
	}
	c.APIVersions = args.ApiVersions
	rendering, err := c.Template(ctx)
	if err != nil {
		return err
	}
	r.asks, r.missing, r.metadata = rendering.Asks, rendering.Missing, rendering.Metadata
	if f := rendering.Failure; f != nil {
		r.fail(f.Cause)
		r.related = f.Related
	}
	for _, d := range rendering.Documents {
		if skipped := d.InCRDs && !args.IncludeCRDs || d.IsHook && args.SkipHooks || d.IsTest && args.SkipTests; !skipped && r.failure == nil {
			r.add(d)
		}
	}
	r.failure = cmp.Or(r.failure, r.amendedEarly())
	return nil
}

// amendedEarly finds a generator that is to change one of the chart's objects, and that kustomize runs before the chart.
func (r *release) amendedEarly() *fault {
	for _, g := range r.in.generators {
		isAimed := func(rendered resource) bool { return idOf(rendered.source.Value).Equals(g.id) }
		// Those under generators are documents of their own, and run later.
		if g.amends && len(g.entry.path) > 0 && slices.ContainsFunc(r.resources, isAimed) {
			return &fault{at: g.name.start(), text: fmt.Sprintf(
				"the generator of %s %q runs before the chart that gives it; move it to an overlay, or use a patch", g.id.Kind, g.id.Name)}
		}
	}
	return nil
}

func (r *release) fail(cause string) {
	r.failure = &fault{at: r.chart.at(), text: fmt.Sprintf("the chart %q cannot be rendered: %s", r.chart.args.Name, cause)}
}

// add reads one document of the chart's output.
func (r *release) add(d helm.Document) {
	text := "---\n" + d.Text + "\n"
	template := string(d.Origin.RenderedFrom)
	s := scan([]byte(text))
	if s.hazard != nil {
		r.fail(fmt.Sprintf("in what %s gives, %s", template, s.hazard.text))
		return
	}
	suspect := func(text string) {
		r.flaw = cmp.Or(r.flaw, &fault{at: r.chart.at(), text: fmt.Sprintf("in what %s gives, %s", template, text)})
	}
	if s.flaw != nil {
		suspect(s.flaw.text)
	}
	r.text = append(r.text, text...)
	r.size.objects += s.objects
	r.size.nodes += s.nodes
	origin := *d.Origin
	origin.InstalledOnce = false // Helm installs nothing here.
	holder := &file{name: template, content: d.Content}
	documents, _ := parse(new(document.Reader), template, text) // kustomize decides whether it can be read.
	for _, n := range objects(documents) {
		source := node{Value: n.Value, origin: d.OriginOf(n.Value)}
		if f := notAnObject(source); f != nil {
			suspect(f.text)
		}
		r.resources = append(r.resources, resource{source: source, file: holder, metadata: n.Get("metadata"), template: &origin})
	}
}

// refusalOfCharts finds a reason in the releases not to start kustomize.
func (t *tree) refusalOfCharts() (manifest.Input, bool) {
	left := size{maxObjects, maxKustomizations, maxBuildBytes, maxNodes}
	for _, r := range t.releasesInTurn {
		if r.failure != nil {
			in := t.failed(blamed{fault: *r.failure, in: r.in, entry: r.chart.name})
			in.Problems[0].Related = append(in.Problems[0].Related, r.related...)
			return in, true
		}
		left.objects -= r.size.objects
		left.nodes -= r.size.nodes
		left.bytes -= len(r.text)
	}
	if len(t.releases) > 0 && (min(left.objects, left.nodes, left.bytes) < 0 || t.excess(left) != "") {
		text := fmt.Sprintf("with its charts it has more than %d objects, %d keys and values, or %d MiB", maxObjects, maxNodes, maxBuildBytes>>20)
		return t.failed(blamed{fault: fault{text: text, external: true, oversized: true}}), true
	}
	return manifest.Input{}, false
}

// flawOfCharts finds output that kustomize refuses.
func (t *tree) flawOfCharts() (blamed, bool) {
	for _, r := range t.releases {
		if r.flaw != nil {
			return blamed{fault: *r.flaw, in: r.in, entry: r.chart.name}, true
		}
	}
	return blamed{}, false
}

// omissionsOf returns k's own, and one for each dependency that its charts lack.
func (t *tree) omissionsOf(k *Kustomization) []omission {
	omissions := slices.Clip(k.omissions)
	for _, c := range k.charts {
		// The values decide what is lacking, and they are the same in every namespace.
		i := slices.IndexFunc(t.releases, func(r *release) bool { return r.chart == c })
		if i < 0 {
			continue
		}
		for _, missing := range t.releases[i].missing {
			omissions = append(omissions, omission{problem: missing.Problem, gap: missing.Gap, chart: c})
		}
	}
	return omissions
}

// chartMetadata returns the Chart.yaml of each chart that asks for a version of Kubernetes.
func (t *tree) chartMetadata() []*manifest.Object {
	var all []*manifest.Object
	for _, r := range t.releases {
		for _, o := range r.metadata {
			if start := o.Origin.Start(); t.owners[start.File] != nil {
				o.Origin = t.origin(&resource{source: node{Value: o.Value, origin: o.Origin}}, o.Value)
			}
			if !slices.ContainsFunc(all, func(other *manifest.Object) bool { return other.Value.Equal(o.Value) }) {
				all = append(all, o)
			}
		}
	}
	return all
}

// rendered returns new resources for the objects of k's charts.
func (t *tree) rendered(k *Kustomization, nearest string) []*resource {
	var all []*resource
	for _, c := range k.charts {
		for _, r := range cmp.Or(t.releaseOf(c, nearest), new(release)).resources {
			r.ids = []resid.ResId{idOf(r.source.Value)}
			all = append(all, &r)
		}
	}
	return all
}

// Template implements manifest.TransformedOrigin.
func (o *tracedOrigin) Template() *manifest.Templated { return o.resource.template }

// sendCharts gives each chart's file the text that it is to have each time that kustomize reads it.
func (t *tree) sendCharts(sent map[string]sentPath) {
	for _, r := range t.releasesInTurn {
		p := sent[r.chart.output]
		p.Renders = append(p.Renders, r.text)
		sent[r.chart.output] = p
	}
}

// nextRender returns what a chart gives where kustomize now is, marked so that no namespace transformer touches it. It
// runs in a worker.
func (s *sentFiles) nextRender(p sentPath) ([]byte, error) {
	text := p.Renders[0]
	if len(p.Renders) > 1 {
		p.Renders = p.Renders[1:]
		s.paths[p.Path] = p
	}
	nodes, err := provider.NewDefaultDepProvider().GetResourceFactory().RNodesFromBytes(text)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		if err := n.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")); err != nil {
			return nil, err
		}
		if texts[i], err = n.String(); err != nil {
			return nil, err
		}
	}
	// kyaml takes the line break before the dashes for part of the separator.
	return []byte(strings.Join(texts, "\n---\n")), nil
}
