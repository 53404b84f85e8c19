package run

import (
	"strings"

	"github.com/manifest-audit/audit/internal/run/compare"
)

// nameOf returns the name under which a target is reported, and remembers whose it is.
func (j *Job) nameOf(id compare.Target) string {
	name := id.Family
	switch {
	case id.Part != "" && j.usesConfigTargets():
		name += ":" + id.Part
	case id.Part != "":
		name = id.Part
	}
	j.named.Store(name, id)
	return name
}

// identify undoes nameOf. A baseline stores only names, so those that this job did not give are taken apart.
func (j *Job) identify(name string) compare.Target {
	if id, given := j.named.Load(name); given {
		return id.(compare.Target)
	}
	switch {
	case j.usesConfigTargets():
		return j.identifyConfigured(name)
	case name == DefaultTarget:
		return compare.Target{Family: DefaultTarget}
	}
	return compare.Target{Family: DefaultTarget, Part: name}
}

func (j *Job) identifyConfigured(name string) compare.Target {
	if j.Config.Target(name) == nil {
		for _, t := range j.Config.Targets {
			if part, found := strings.CutPrefix(name, t.Name+":"); found {
				return compare.Target{Family: t.Name, Part: part}
			}
		}
	}
	return compare.Target{Family: name}
}
