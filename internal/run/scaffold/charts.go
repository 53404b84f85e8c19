package scaffold

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// addCharts adds a unit for each environment that a chart has a values file for, or else one with its own values. One
// that does not render is a unit too, so that the audit says so.
func (s *survey) addCharts(ctx context.Context) error {
	s.declareEntries()
	s.declareValues()
	var charts []*unit
	for _, name := range s.charts {
		dir := filepath.Join(s.dir, filepath.FromSlash(name))
		// The walk has read Chart.yaml and crds, which come with the rendering.
		s.units = slices.DeleteFunc(s.units, func(u *unit) bool { return under(name, u.path) })
		if helm.Metadata(s.tree, dir).Get("type").Str() == "library" {
			s.excluded[name] = "a library chart"
		} else {
			charts = append(charts, s.renderings(name)...)
		}
	}
	errs := make([]error, len(charts))
	parallel.For(runtime.GOMAXPROCS(0), len(charts), func(i int) {
		u := charts[i]
		chart := helm.Chart{Tree: s.tree, Path: filepath.Join(s.dir, filepath.FromSlash(u.path))}
		if u.chart.Values != "" {
			chart.Values = helm.ReadLayers(s.tree, filepath.Join(s.dir, filepath.FromSlash(u.chart.Values)))
		}
		u.Input, errs[i] = chart.Render(ctx)
	})
	s.units = append(s.units, charts...)
	sortByPath(s.units)
	return cmp.Or(errs...)
}

// remarkOnValues names the values files outside the charts, since nothing says which chart they are for.
func (s *survey) remarkOnValues() {
	if len(s.values) > 0 && slices.ContainsFunc(s.units, func(u *unit) bool { return u.chart != nil }) {
		s.remarks = append(s.remarks, "no chart is rendered with "+Few(s.values)+"; add each that you deploy to its chart's values")
	}
}

// declareValues declares the environments of a chart that is named as a directory of them.
func (s *survey) declareValues() {
	for _, chart := range s.charts {
		for _, file := range s.valuesFiles(chart) {
			if holdsEnvironments(path.Base(chart)) && strings.Contains(path.Base(file), "values") {
				s.label(environmentOfValues(file)).isDeclared = true
			}
		}
	}
}

// renderings returns a chart's units.
func (s *survey) renderings(chart string) []*unit {
	var units []*unit
	taken := map[string]bool{}
	for _, file := range s.valuesFiles(chart) {
		if name := environmentOfValues(file); !taken[name] && (s.isDeclared(name) || hasStage(name)) {
			taken[name] = true
			units = append(units, &unit{path: chart, isDir: true, chart: &Chart{Path: chart, Values: file}})
		}
	}
	if len(units) == 0 {
		return []*unit{{path: chart, isDir: true, chart: &Chart{Path: chart}}}
	}
	return units
}

// valuesFiles returns the files of a chart that may be an environment's values.
func (s *survey) valuesFiles(chart string) []string {
	var files []string
	for _, within := range []string{"", "values", "envs", "environments"} {
		entries, _ := s.tree.ReadDir(s.tree.RealPath(filepath.Join(s.dir, filepath.FromSlash(chart), within))) // Most charts have no such directory.
		for _, entry := range entries {
			if extension := path.Ext(entry.Name()); (extension == ".yaml" || extension == ".yml") && environmentOfValues(entry.Name()) != "" {
				files = append(files, path.Join(chart, within, entry.Name()))
			}
		}
	}
	return files
}

// environmentOfValues returns prod for values-prod.yaml, prod.values.yaml and values/prod.yaml.
func environmentOfValues(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return strings.Trim(strings.Replace(name, "values", "", 1), "-._")
}
