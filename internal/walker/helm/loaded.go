package helm

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/manifest-audit/audit/internal/parallel/once"
)

// A loadedChart is what a worker keeps of a chart from one release to the next.
type loadedChart struct {
	// chart is nil if there is an err. It is never changed: see copyOf.
	chart *chart.Chart
	err   error

	// schemas is by the first file of the chart or subchart, which its copies share. apis is by a file of crds.
	schemas once.Results[*common.File, *jsonschema.Schema]
	apis    once.Map[*common.File, []string]
	varying once.Map[string, bool]
}

func load(p *packed) *loadedChart {
	loaded, err := p.load()
	return &loadedChart{chart: loaded, err: err}
}

// copyOf returns a chart whose dependencies can be processed. It shares the files and the values, which Helm does not
// write to.
func copyOf(c *chart.Chart) *chart.Chart {
	out := *c
	out.Metadata = new(*c.Metadata)
	out.Metadata.Dependencies = slices.Clone(c.Metadata.Dependencies)
	for i, dependency := range out.Metadata.Dependencies {
		out.Metadata.Dependencies[i] = new(*dependency)
	}
	out.SetDependencies()
	for _, sub := range c.Dependencies() {
		out.AddDependency(copyOf(sub))
	}
	return &out
}
