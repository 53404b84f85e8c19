package run

import (
	"slices"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/run/config"
)

// An audited is the report on one cluster.
type audited struct {
	*finding.Report
	// emptiness is set if no manifest was read for it.
	emptiness *manifest.Problem
	// side is set in a run with a base.
	side *engine.Side
	// followed is the cluster's, and idleQuotas are its quotas that limit no pod.
	followed   bool
	idleQuotas []idleQuota
	// declaresPools says that the cluster has nodePools.
	declaresPools bool
	beside        manifest.Beside
}

// emptiness returns the problem of a target for which no manifest was read, or nil. A snapshot's objects must not make up
// for a renderer that printed nothing.
func (j *Job) emptiness(t config.Target, manifests, snapshots manifest.Input) *manifest.Problem {
	if len(manifests.Objects) > 0 || manifests.MayBeEmpty || len(snapshots.Objects) > 0 && j.holdsSnapshot(t) {
		return nil
	}
	all := manifest.Input{First: manifests.First, Files: snapshots.Files + manifests.Files, Skipped: slices.Concat(snapshots.Skipped, manifests.Skipped)}
	problem := all.NoObjects()
	if len(snapshots.Objects) > 0 {
		problem.Message = "no Kubernetes object was read, apart from those of the snapshots"
	}
	return &problem
}

// reportEmpty adds input/no-objects to the empty targets. If one is empty because its build failed, and another has
// objects, the failure says it all. A run that read nothing must fail even if the failure is waived or is in the base.
func reportEmpty(eng *engine.Engine, parts []audited) {
	readSome := slices.ContainsFunc(parts, func(part audited) bool { return part.emptiness == nil })
	for _, part := range parts {
		failed := slices.ContainsFunc(part.Findings, func(f finding.Finding) bool { return f.Rule == manifest.RuleBuildFailed })
		if part.emptiness == nil || failed && readSome {
			continue
		}
		if failed {
			part.emptiness.Help = "This follows from the build that failed, and goes away with it."
		}
		part.Findings = append(part.Findings, eng.Finding(part.Targets[0], *part.emptiness))
	}
}
