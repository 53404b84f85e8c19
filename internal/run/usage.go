package run

import (
	"context"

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

// Tabulation is what a job's targets reserve.
type Tabulation struct {
	Table *finding.UsageTable
	// Report is the audit behind the table, without the user's rules. Unread holds what it could not read, build or size.
	Report, Unread *finding.Report
}

// Usage tabulates what the job's targets reserve under the keys, or under the default ones.
func (j *Job) Usage(ctx context.Context, eng *engine.Engine, opts usage.Options, keys []string) (*Tabulation, error) {
	if err := j.checkPaths(); err != nil {
		return nil, err
	}
	clusters, err := eachCluster(ctx, j, func(c cluster) (summed, error) { return sumCluster(ctx, eng, c, opts) })
	if err != nil {
		return nil, err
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
		return nil, err
	}
	table := usage.Table(targets, keys, opts)
	table.Undeployed = undeployed

	state := compare.State{Report: joinReports(eng, parts)}
	unread := j.unread(state.Report)
	j.applyConfig(&state)
	return &Tabulation{Table: table, Report: mergeDuplicates(state.Report), Unread: mergeDuplicates(unread)}, nil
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
