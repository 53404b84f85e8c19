package run

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/config"
)

// auditChanges adds to the later report the findings of the rules that read the base, for each pair of targets.
func auditChanges(ctx context.Context, eng *engine.Engine, base past, after outcome) error {
	before, counterparts, err := base.splitLike(ctx, eng, after)
	if err != nil {
		return err
	}
	earlierOf := func(target string) *engine.Side { return before.sides[counterparts[target]] }
	targets := after.Report.Targets
	isGained := func(o *manifest.Object) bool {
		return slices.ContainsFunc(targets, func(target string) bool {
			// A file that its deployer no longer reads is pruned like one that is deleted.
			isDropped := len(o.Deployers()) > 0 && after.Report.IsUndeployed(target)
			return !isDropped && after.sides[target].Deploys(o.Identity()) && !earlierOf(target).Deploys(o.Identity())
		})
	}
	found := make([][]finding.Finding, len(targets))
	errs := make([]error, len(targets))
	parallel.For(runtime.GOMAXPROCS(0), len(targets), func(i int) {
		target := targets[i]
		where := engine.Whereabouts{
			IsMoved: func(o *manifest.Object) bool {
				return isGained(o) || after.Unaudited(target, o.RootCreator().Origin.Start().File)
			},
			IsUnseen: compare.NewlyUnseen(before.Report, counterparts[target], after.Report, target).Deploy,
		}
		found[i], errs[i] = eng.AuditChange(ctx, earlierOf(target), after.sides[target], where)
		compare.FollowToEdits(before.Objects[counterparts[target]], after.Objects[target], found[i])
	})
	after.Report.Findings = append(after.Report.Findings, slices.Concat(found...)...)
	return cmp.Or(errs...)
}

// splitLike returns the base, and the counterpart there of each later target. A change that makes overlays disagree
// splits their walk. The base is then audited again with the same split, so that each overlay meets its own earlier build.
func (p past) splitLike(ctx context.Context, eng *engine.Engine, after outcome) (outcome, map[string]string, error) {
	p.job.split = compare.NewlySplit(p.State, after.State)
	if len(p.job.split) == 0 {
		return p.outcome, after.Counterparts, nil
	}
	before, err := p.job.state(ctx, eng)
	if err != nil {
		return outcome{}, nil, err
	}
	return before, compare.Counterparts(before.State, after.State), p.commit.Err()
}

// awaitsBase reports whether a waiver is only for rules that read the base, in a run that gives them none.
func (j *Job) awaitsBase(w config.Waiver, rules []finding.Rule) bool {
	if j.Base != "" && j.head == nil {
		return false
	}
	matching := slices.DeleteFunc(slices.Clone(rules), func(rule finding.Rule) bool { return !w.Rule.Match(rule.ID) })
	return len(matching) > 0 && !slices.ContainsFunc(matching, func(rule finding.Rule) bool { return !rule.ReadsBase })
}
