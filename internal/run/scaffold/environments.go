package scaffold

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/manifest-audit/audit/internal/manifest"
)

// holdsEnvironments reports whether each entry of a directory of that name is by convention a cluster or an environment.
func holdsEnvironments(name string) bool {
	return slices.Contains([]string{"overlays", "clusters", "environments", "envs", "env", "stages", "snapshots"}, name)
}

// isShared reports whether a directory of that name is part of several environments, even among them.
func isShared(name string) bool {
	return slices.Contains([]string{"base", "bases", "common", "shared", "components", "all"}, strings.Trim(name, "_"))
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// isEnvironment reports whether a name has one of the usual words for an environment in it, as prod-eu1 does.
func isEnvironment(name string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool {
		return slices.Contains([]string{
			"dev", "development", "test", "testing", "qa", "uat", "stg", "stage", "staging", "sandbox",
			"preprod", "nonprod", "prd", "prod", "production",
		}, word)
	})
}

// steps returns the directories of a unit's path, and for a file in a directory of environments its name too.
func (u *unit) steps() []string {
	steps := strings.Split(u.path, "/")
	last := len(steps) - 1
	switch {
	case u.isRoot():
		return steps
	case last > 0 && holdsEnvironments(steps[last-1]):
		return append(steps[:last], strings.TrimSuffix(steps[last], path.Ext(steps[last])))
	}
	return steps[:last]
}

// nameEnvironments gives each unit the environment in its path. A name that one directory of environments has, such as
// clusters/alpha, counts wherever it appears.
func (s *survey) nameEnvironments() {
	declared := map[string]bool{}
	for _, u := range s.units {
		steps := u.steps()
		for i := 1; i < len(steps); i++ {
			if holdsEnvironments(steps[i-1]) && !isShared(steps[i]) && !holdsEnvironments(steps[i]) {
				declared[steps[i]] = true
			}
		}
	}
	for _, u := range s.units {
		// All of them make the name, since eu/prod is neither eu/staging nor us/prod.
		var names []string
		for _, step := range u.steps() {
			if (declared[step] || isEnvironment(step)) && !slices.Contains(names, step) {
				names = append(names, step)
			}
		}
		u.environment = strings.Join(names, "-")
	}
	s.nameFiles()
}

// nameFiles gives an environment to files of workloads whose names differ only in it, as shop-dev.yaml and shop-prod.yaml
// do. One such name alone says little, and so do two without workloads: a cluster has issuer-staging beside issuer-prod.
func (s *survey) nameFiles() {
	siblings := map[string]map[*unit]string{}
	for _, u := range s.units {
		name := words(path.Base(u.path))
		i := slices.IndexFunc(name, isEnvironment)
		if i < 0 || u.isRoot() || u.environment != "" || !slices.ContainsFunc(u.Input.Objects, func(o *manifest.Object) bool {
			return o.Value.Get("spec", "template").IsSet()
		}) {
			continue
		}
		key := path.Join(path.Dir(u.path), strings.Replace(strings.ToLower(path.Base(u.path)), name[i], "*", 1))
		if siblings[key] == nil {
			siblings[key] = map[*unit]string{}
		}
		siblings[key][u] = name[i]
	}
	for _, files := range siblings {
		for u, environment := range files {
			if len(files) > 1 {
				u.environment = environment
			}
		}
	}
}

// deployedBy returns the units that the Flux Kustomizations and Argo CD Applications among from deploy to the cluster
// they are in. A unit of another environment counts only if this one is a case of it, as prod-eu is of prod.
func (s *survey) deployedBy(environment string, from *unit) []*unit {
	var dirs []string
	for _, o := range from.Input.Objects {
		spec := o.Value.Get("spec")
		switch o.Type() {
		case "kustomize.toolkit.fluxcd.io/Kustomization":
			if spec.Get("kubeConfig").IsSet() || !spec.Get("path").IsSet() {
				continue
			}
			dir := spec.Get("path").Str()
			// An artifact that is cut from the repository is by convention named after its directory.
			if spec.Get("sourceRef", "kind").Str() == "ExternalArtifact" {
				dir = path.Join(spec.Get("sourceRef", "name").Str(), dir)
			}
			dirs = append(dirs, dir)
		case "argoproj.io/Application":
			if to := spec.Get("destination"); to.Get("server").Str() == "https://kubernetes.default.svc" || to.Get("name").Str() == "in-cluster" {
				dirs = append(dirs, spec.Get("source", "path").Str())
				for _, source := range spec.Get("sources").Items() {
					dirs = append(dirs, source.Get("path").Str())
				}
			}
		}
	}
	var found []*unit
	for _, dir := range dirs {
		dir = path.Clean(strings.TrimPrefix(dir, "/"))
		isRoot := slices.ContainsFunc(s.units, func(u *unit) bool { return u.isRoot() && u.path == dir })
		for _, u := range s.units {
			if dir != "." && (u.path == dir || !isRoot && under(dir, u.path)) && u.chart == nil &&
				!slices.ContainsFunc(strings.Split(u.environment, "-"), func(part string) bool {
					return part != "" && !slices.Contains(strings.Split(environment, "-"), part)
				}) {
				found = append(found, u)
			}
		}
	}
	return found
}
