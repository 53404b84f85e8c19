package kustomize

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// kustomize's own generator would run helm. So each chart is taken out of its kustomization, rendered here, and given
// back as a file among the resources.
// https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.2/api/internal/builtins/HelmChartInflationGenerator.go

// A chart is an item of helmCharts, or the configuration of a HelmChartInflationGenerator.
type chart struct {
	entry, name node
	args        types.HelmChart
	// inherits says that without a namespace of its own it has its kustomization's. A generator does not.
	inherits bool

	source helm.Chart
	reads  helm.Reads
	// downloads are the real paths of the versions of it that the kustomize command has left in the chart home.
	downloads []string
	// values is the valuesFile, or else the chart's own values. additional are the additionalValuesFiles.
	values     helm.Layer
	additional []helm.Layer
	// output is the absolute path under which kustomize is given what it renders.
	output string
}

// namespace returns the release's, given that of the nearest kustomization that has one. It is "" if nothing sets it.
func (c *chart) namespace(nearest string) string {
	if c.inherits {
		return cmp.Or(c.args.Namespace, nearest)
	}
	return c.args.Namespace
}

// at locates the chart's name.
func (c *chart) at() manifest.Location { return c.name.locateUnquoted() }

// readCharts reads helmCharts, and its older form.
func (k *Kustomization) readCharts() {
	older, globals := types.SplitHelmParameters(k.spec.HelmChartInflationGenerator)
	if len(k.spec.HelmCharts)+len(older) == 0 {
		return
	}
	home := cmp.Or(k.spec.HelmGlobals, &globals).ChartHome
	for i, args := range k.spec.HelmCharts {
		entry := k.top.field("helmCharts").at(i)
		k.readChart(&chart{entry: entry, name: entry.field("name"), args: args, inherits: true}, home)
	}
	for i, args := range older {
		entry := k.top.field("helmChartInflationGenerator").at(i)
		k.readChart(&chart{entry: entry, name: entry.field("chartName"), args: args, inherits: true}, home)
	}
	k.edits = append(k.edits, func(spec *types.Kustomization) {
		spec.HelmCharts = nil
		spec.HelmChartInflationGenerator = nil
	})
}

func isChartGenerator(config node) bool {
	return notAnObject(config) == nil && config.Get("apiVersion").Str() == konfig.BuiltinPluginApiVersion &&
		config.Get("kind").Str() == "HelmChartInflationGenerator"
}

func (k *Kustomization) readChartGenerator(config node) {
	var args struct {
		types.HelmGlobals
		types.HelmChart
	}
	if err := yaml.Unmarshal([]byte(config.String()), &args); err != nil {
		k.refuse(misfit(config, err).start(), "a field of the HelmChartInflationGenerator has the wrong type")
		return
	}
	k.readChart(&chart{entry: config, name: config.field("name"), args: args.HelmChart}, args.ChartHome)
}

// isPlain reports whether the build of k gives its files' objects as they are written.
func (k *Kustomization) isPlain() bool {
	return !slices.ContainsFunc(k.tree().kustomizations, func(k *Kustomization) bool { return !k.onlyLists() })
}

// readChart finds a chart and its values. If any of them is a remote that is not to be had, the build goes on without it.
func (k *Kustomization) readChart(c *chart, home string) {
	if k.loader.controller.BuiltinsOnly {
		k.refuseExtension(c.name, fmt.Sprintf("the chart %q", c.args.Name))
		return
	}
	faults, omissions := len(k.faults), len(k.omissions)
	if field, mistake := c.mistake(); mistake != "" {
		k.refuse(c.entry.field(field).start(), "%s", mistake)
	} else {
		k.findChart(c, cmp.Or(home, types.HelmDefaultHome))
	}
	k.readChartValues(c)
	// kustomize will not see the chart, so it would not fail for the want of a file.
	for i := faults; i < len(k.faults); i++ {
		k.faults[i].certain = true
		k.faults[i].at.Excerpt = ""
	}
	for i := omissions; i < len(k.omissions); i++ {
		k.omissions[i].chart = c
	}
	if c.source.Tree != nil {
		c.source.Values = append([]helm.Layer{c.values, c.inlineLayer()}, c.additional...)
		c.reads = c.source.Reads()
	}
	k.charts = append(k.charts, c)
	if len(k.faults) > faults || len(k.omissions) > omissions {
		return
	}
	name := k.invent(sentPath{})
	c.output = filepath.Join(k.Dir, name)
	k.edits = append(k.edits, func(spec *types.Kustomization) { spec.Resources = append(slices.Clip(spec.Resources), name) })
}

// mistake returns a field that kustomize or helm would refuse, and why.
func (c *chart) mistake() (field, text string) {
	switch args := c.args; {
	case args.Name == "":
		return "name", "a chart has no name"
	case strings.HasPrefix(args.Name, "-"):
		return "name", "a chart's name must not start with a dash"
	case !slices.Contains([]string{"", valuesOverride, valuesMerge, valuesReplace}, args.ValuesMerge):
		return "valuesMerge", "valuesMerge must be override, merge or replace"
	case args.ReleaseName != "" && args.NameTemplate != "":
		return "nameTemplate", "helm takes a releaseName or a nameTemplate, and not both"
	case args.KubeVersion != "" && !helm.IsKubeVersion(args.KubeVersion):
		return "kubeVersion", "kubeVersion is no version of Kubernetes"
	}
	return "", ""
}

// findChart sets the chart's source: the directory where kustomize would have put it, or else the remote.
func (k *Kustomization) findChart(c *chart, home string) {
	args := c.args
	if args.Repo != "" && args.Version != "" {
		c.downloads = k.downloadsOf(args.Name, home)
		home = filepath.Join(home, args.Name+"-"+args.Version)
	}
	local := filepath.Join(home, args.Name)
	found := helm.Chart{Tree: k.loader.source, Path: k.join(local), Content: k.loader.contentOf(k.join(local)), Owner: c.at, Remotes: k.loader.remotes}
	switch _, refusal := k.loader.source.Resolve(found.Path); {
	case k.loader.source.IsDir(found.Path):
		c.source = found
		if c.needsDefaults() {
			// kustomize reads them as it does any file, so they must be there, and within its reach.
			k.input(c.name, filepath.Join(local, "values.yaml"), true)
		}
		return
	case args.Repo == "" && refusal != nil:
		k.refuse(c.at(), "%q %v", filepath.ToSlash(local), refusal)
		return
	case args.Repo == "":
		k.refuse(c.at(), "the chart %q has no repo, and %q is not a directory", args.Name, filepath.ToSlash(local))
		return
	case args.Devel && args.Version == "":
		args.Version = ">0.0.0-0"
	}
	content, missing := k.loader.remotes.Open(remote.ChartRequest(args.Repo, args.Name, args.Version))
	if missing != nil {
		k.omitMissing(c.name, missing)
		return
	}
	found.Tree, found.Path, found.Content = content.Tree, content.Path, content
	c.source = found
}

// downloadsOf finds each HOME/NAME-VERSION/NAME. kustomize removes none when the version changes.
func (k *Kustomization) downloadsOf(name, home string) []string {
	tree := k.loader.source
	home = tree.RealPath(k.join(home))
	entries, _ := tree.ReadDir(home) // There is none until kustomize downloads a chart.
	var found []string
	for _, entry := range entries {
		if dir := filepath.Join(home, entry.Name(), name); strings.HasPrefix(entry.Name(), name+"-") && tree.IsDir(dir) {
			found = append(found, tree.RealPath(dir))
		}
	}
	return found
}

// charts returns those of every kustomization.
func (t *tree) charts() []*chart {
	var charts []*chart
	for _, k := range t.kustomizations {
		charts = append(charts, k.charts...)
	}
	return charts
}

// Charts returns the real paths of the charts in the run's repository that a build of k renders, dependencies included.
func (k *Kustomization) Charts() []string {
	var paths []string
	for _, c := range k.tree().charts() {
		paths = append(paths, c.reads.Charts...)
	}
	return paths
}

// DownloadedCharts returns the real paths of all versions of k's remote charts that the kustomize command has downloaded.
func (k *Kustomization) DownloadedCharts() []string {
	var paths []string
	for _, c := range k.charts {
		paths = append(paths, c.downloads...)
	}
	return paths
}

func (t *tree) digestsOfCharts() []string {
	var digests []string
	for _, c := range t.charts() {
		digests = append(digests, c.reads.Digest)
	}
	return digests
}
