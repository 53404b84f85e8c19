package scaffold

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// addChart adds a unit for each environment that the chart has a values file for, or else one with its own values. What
// does not render is left out, since it would only fail.
func (s *survey) addChart(ctx context.Context, dir string) error {
	name := s.relative(dir)
	// The walk has read Chart.yaml and crds, which come with the rendering. Only a target that renders the chart may
	// walk over it.
	s.units = slices.DeleteFunc(s.units, func(u *unit) bool { return under(name, u.path) })
	s.leftOut = append(s.leftOut, name)
	if helm.Metadata(s.tree, dir).Get("type").Str() == "library" {
		return nil
	}
	for _, u := range s.variants(dir, name) {
		chart := helm.Chart{Tree: s.tree, Path: dir}
		if u.chart.Values != "" {
			chart.Values = helm.ReadLayers(s.tree, filepath.Join(s.dir, filepath.FromSlash(u.chart.Values)))
		}
		var err error
		u.Input, err = chart.Render(ctx)
		failure := slices.IndexFunc(u.Input.Problems, func(p manifest.Problem) bool { return p.Rule == manifest.RuleBuildFailed })
		switch {
		case err != nil:
			return err
		case failure >= 0:
			s.remarks = append(s.remarks, strings.TrimSpace(name+" "+u.chart.Values)+" is left out: "+u.Input.Problems[failure].Message)
		default:
			s.units = append(s.units, u)
		}
	}
	return nil
}

// variants finds values files such as values-prod.yaml, prod.values.yaml and values/prod.yaml.
func (s *survey) variants(dir, name string) []*unit {
	var units []*unit
	for _, within := range []string{"", "values", "envs", "environments"} {
		entries, _ := s.tree.ReadDir(s.tree.RealPath(filepath.Join(dir, within))) // Most charts have no such directory.
		for _, entry := range entries {
			extension := path.Ext(entry.Name())
			environment := strings.Trim(strings.Replace(strings.TrimSuffix(entry.Name(), extension), "values", "", 1), "-._")
			known := slices.ContainsFunc(s.units, func(u *unit) bool { return u.environment == environment })
			repeated := slices.ContainsFunc(units, func(u *unit) bool { return u.environment == environment })
			if (extension == ".yaml" || extension == ".yml") && environment != "" && (known || isEnvironment(environment)) && !repeated {
				units = append(units, &unit{path: name, environment: environment, chart: &Chart{name, path.Join(name, within, entry.Name())}})
			}
		}
	}
	if len(units) > 0 {
		return units
	}
	steps := slices.DeleteFunc(strings.Split(name, "/"), func(step string) bool {
		return !isEnvironment(step) && !slices.ContainsFunc(s.units, func(u *unit) bool { return u.environment == step })
	})
	return []*unit{{path: name, environment: strings.Join(steps, "-"), chart: &Chart{Path: name}}}
}
