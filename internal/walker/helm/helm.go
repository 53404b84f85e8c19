// Package helm renders charts with Helm's library, and points rendered objects at the templates they came from.
package helm

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// ChartFile marks a directory as a chart.
const ChartFile = "Chart.yaml"

// UnnamedRelease is the name that `helm template` gives to a release that has none.
const UnnamedRelease = "release-name"

// Chart is a chart and what it is to be rendered with.
type Chart struct {
	// Tree holds the chart, and Path is its directory or archive.
	Tree *source.Tree
	Path string
	// Content is the remote that Tree is of, if any. Owner then returns the line of the repository that asks for the chart,
	// where all is reported that lies elsewhere.
	Content *remote.Content
	Owner   func() manifest.Location
	// OwnsDependencies has a remote dependency of a local chart reported at Owner too, and not at its entry in Chart.yaml.
	OwnsDependencies bool
	// Remotes finds the dependencies that a directory lacks. Without it, each remote one is missing.
	Remotes *remote.Resolver
	// Library, if set, spares reading the chart again for each release.
	Library *Library

	// Values are laid over the chart's own, and OwnValues, if there are any, replace its values.yaml. The last of each wins.
	Values, OwnValues []Layer
	// SkipSchema is Helm's --skip-schema-validation.
	SkipSchema bool
	// BuildMetadata, if set, replaces what follows the + in the chart's version.
	BuildMetadata string
	// Namespace is the release's, and that of every object which has none. The default is "default".
	Namespace string
	// Release is the release's name. The default is the chart's. NameTemplate, if set, is a template that replaces it.
	Release, NameTemplate string
	Cluster
	// APIVersions are added to the cluster's, as by Helm's --api-versions.
	APIVersions []string
	// Command is set for a deployer that runs helm template.
	Command Command
	// HooksInTurn says that Helm itself runs the hooks, one after another. Whoever only applies its output does not.
	HooksInTurn bool
	// ReleaseSecret says that Helm keeps its record of the release in the release's namespace.
	ReleaseSecret bool
	// MaxTime replaces the limit on the time of a render.
	MaxTime time.Duration
}

// Command is how a deployer calls helm template for a cluster.
type Command struct {
	// IsTemplate says that it does. Helm then adds every API version that it knows to the cluster's, and is given only the
	// numbers of the cluster's version.
	IsTemplate bool
	// KubeVersion and APIVersions, if set, replace the cluster's. The chart's own kubeVersion must admit the first.
	KubeVersion string
	APIVersions []string
	// SkipCRDs leaves out the files of crds.
	SkipCRDs bool
}

// Render returns the objects of Template. A chart that does not render gives an input/build-failed problem, or
// source/not-fetched for each dependency that it lacks.
func (c Chart) Render(ctx context.Context) (manifest.Input, error) {
	rendering, err := c.Template(ctx)
	if err != nil {
		return manifest.Input{}, err
	}
	return rendering.Input()
}

// Template renders a first install, as `helm template --include-crds` does. An error means that ctx ended, or that no
// worker can start.
func (c Chart) Template(ctx context.Context) (*Rendering, error) {
	g := c.gathered()
	rendering := &Rendering{Reads: g.reads(), chart: c, gathering: g}
	if unread := cmp.Or(g.err, unreadAmong(c.layers())); unread != nil {
		rendering.Failure = rendering.unreadable(unread)
		return rendering, nil
	}
	rendered, err := rendering.render(ctx)
	switch killed, wasKilled := errors.AsType[worker.Killed](err); {
	case wasKilled:
		rendering.Failure = rendering.failure(killed.Error())
	case err != nil:
		return nil, err
	case rendered.Failure != "":
		rendering.Failure = rendering.failure(rendered.Failure)
		rendering.Failure.ByValues = rendered.ByValues
		rendering.Failure.Unseen = rendered.Unseen
		rendering.Failure.Refused = rendered.Refused
	case len(rendered.Absences) > 0:
		for _, number := range rendered.Absences {
			rendering.lacks(g.absences[number])
		}
	default:
		rendering.read(ctx, rendered)
	}
	return rendering, nil
}

// render makes the request, and has a worker answer it.
func (r *Rendering) render(ctx context.Context) (response, error) {
	c := r.chart
	attachment, err := r.gathering.attachment()
	if err != nil {
		return response{}, err
	}
	task := Task()
	inspected, err := task.Do(ctx, request{Chart: attachment.Key, Wants: wantMentions}, attachment)
	if err != nil {
		return response{}, err
	}
	r.Asks = Questions{chart: inspected.Mentions, values: mentionsInValues(c.layers(), inspected.Mentions)}
	r.request = request{
		Chart: attachment.Key, Values: sent(c.Values), OwnValues: sent(c.OwnValues), SkipSchema: c.SkipSchema, BuildMetadata: c.BuildMetadata,
		Release: c.Release, NameTemplate: c.NameTemplate, Namespace: c.namespace(), KubeVersion: c.kubeVersion(), Command: c.Command,
		// Most charts ask for no custom API, and so are rendered once for all clusters.
		CustomAPIs: slices.Concat(c.APIVersions, r.Asks.among(c.CustomAPIs)),
	}
	if len(c.Command.APIVersions) > 0 {
		r.request.CustomAPIs = nil
	}
	if c.Release == "" {
		r.request.Release = defaultRelease(c.Tree, c.Path)
	}
	task.MaxTime = cmp.Or(c.MaxTime, task.MaxTime)
	return task.Do(ctx, r.request, attachment)
}

func (c Chart) namespace() string { return cmp.Or(c.Namespace, "default") }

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
	return UnnamedRelease
}

// Home returns the report path of the file that stands for the whole chart.
func (c Chart) Home() string { return c.bundle().home() }
