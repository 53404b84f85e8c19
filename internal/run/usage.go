package run

import (
	"context"
	"slices"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/usage"
)

// summed is one cluster's part of a usage table. It has no report if it is not deployed.
type summed struct {
	report     audited
	sums       usage.Target
	undeployed finding.UndeployedTarget
}

// Usage returns the table of what the job's targets reserve under the keys, or under the default ones. The report is the
// audit behind it, without the user's rules.
func (j *Job) Usage(ctx context.Context, eng *engine.Engine, opts usage.Options, keys []string) (*finding.UsageTable, *finding.Report, error) {
	if err := j.checkPaths(); err != nil {
		return nil, nil, err
	}
	clusters, err := eachCluster(ctx, j, func(c cluster) (summed, error) { return sumCluster(ctx, eng, c, opts) })
	if err != nil {
		return nil, nil, err
	}
	var (
		parts      []audited
		targets    []usage.Target
		undeployed []finding.UndeployedTarget
	)
	for _, c := range clusters {
		if c.report.Report == nil {
			undeployed = append(undeployed, c.undeployed)
			continue
		}
		parts = append(parts, c.report)
		targets = append(targets, c.sums)
	}
	if keys, err = j.usageKeys(ctx, eng, keys, usage.KeysInUse(targets)); err != nil {
		return nil, nil, err
	}
	table := usage.Table(targets, keys, opts)
	table.Undeployed = undeployed

	state := compare.State{Report: joinReports(eng, parts)}
	j.applyConfig(&state)
	return table, mergeDuplicates(state.Report), nil
}

func sumCluster(ctx context.Context, eng *engine.Engine, c cluster, opts usage.Options) (summed, error) {
	if c.isUndeployed {
		return summed{undeployed: finding.UndeployedTarget{Target: c.Name, Objects: len(c.Input.Objects)}}, nil
	}
	emptiness := c.emptiness // Any use of c after the engine has copied its objects would keep them in memory.
	charges, report, err := eng.Charges(ctx, c.Target)
	if err != nil {
		return summed{}, err
	}
	// An empty input, as from a renderer that failed, does not show that the cluster reserves nothing.
	if emptiness != nil && !report.Lost {
		gap := manifest.Gap{Reason: manifest.GapUnread, Message: emptiness.Message, Location: emptiness.Location}
		report.Uncounted = append(report.Uncounted, finding.Uncounted{Target: report.Targets[0], Gap: gap})
	}
	sums := usage.Sum(report, charges, opts)
	report.Objects = nil
	return summed{report: audited{Report: report, emptiness: emptiness}, sums: sums}, nil
}

func (j *Job) usageKeys(ctx context.Context, eng *engine.Engine, written, inUse []string) ([]string, error) {
	if len(written) == 0 {
		return usage.DefaultKeys(inUse), nil
	}
	return usage.ChosenKeys(written, inUse, func(key string) (string, error) { return eng.QuotaKey(ctx, key) }, j.Warn)
}

// Unread returns a report with only those errors of r which say that input could not be read, built or sized. An overrun,
// or an object that the cluster refuses, takes nothing away from the sums.
func Unread(r *finding.Report) *finding.Report {
	unreadRules := []string{
		"argocd/invalid-object", "argocd/path-not-found", "engine/evaluation-failed", "flux/invalid-object", "flux/path-not-found",
		"input/build-failed", "input/dropped-content", "input/no-objects", "input/parse-error", "input/unreadable", "input/unrendered",
		"source/not-fetched",
	}
	hides := map[string]finding.Hides{}
	for _, rule := range r.Rules {
		hides[rule.ID] = rule.Hides
	}
	unread := &finding.Report{Summary: r.Summary, Targets: r.Targets, Rules: r.Rules}
	for _, f := range r.Findings {
		hidesInput := f.Digest != "" && hides[f.Rule] != finding.HidesLimit
		if f.Level == finding.Error && (hidesInput || slices.Contains(unreadRules, f.Rule)) {
			unread.Findings = append(unread.Findings, f)
		}
	}
	unread.Recount()
	return unread
}
