package run

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/config"
)

// A change is all the targets of a run, at the base and now.
type change struct {
	before, after outcome
	// counterparts maps each later target to its earlier one.
	counterparts map[string]string
}

// changeTo pairs the targets of the base with the later ones.
func (p past) changeTo(ctx context.Context, eng *engine.Engine, after outcome) (*change, error) {
	before, counterparts, err := p.splitLike(ctx, eng, after)
	return &change{before, after, counterparts}, err
}

// audit adds to the later report the findings of the rules that read the base, for each pair of targets.
func (c *change) audit(ctx context.Context, eng *engine.Engine) error {
	before, after, counterparts := c.before, c.after, c.counterparts
	targets := after.Report.Targets
	found := make([][]finding.Finding, len(targets))
	errs := make([]error, len(targets))
	parallel.For(runtime.GOMAXPROCS(0), len(targets), func(i int) {
		target, earlier := targets[i], counterparts[targets[i]]
		found[i], errs[i] = eng.AuditChange(ctx, before.sides[earlier], after.sides[target], c.whereabouts(earlier, target))
		compare.FollowToEdits(before.Objects[earlier], after.Objects[target], found[i])
	})
	vanished, err := c.auditVanished(ctx, eng)
	after.Report.Findings = slices.Concat(after.Report.Findings, slices.Concat(found...), vanished)
	return cmp.Or(cmp.Or(errs...), err)
}

// whereabouts tells what became of the objects of an earlier target that a later one does not have.
func (c *change) whereabouts(earlier, target string) engine.Whereabouts {
	isUnregistered := sync.OnceValue(func() bool { return c.isUnregistered(earlier) })
	return engine.Whereabouts{
		IsMoved: func(o *manifest.Object) bool {
			return c.isGained(o) || c.isAdopted(o) || c.after.Unaudited(target, o.RootCreator().Origin.Start().File) || isUnregistered()
		},
		IsUnseen: compare.NewlyUnseen(c.before.State, earlier, c.after.State, target).Deploy,
	}
}

// isGained reports whether some target has an object that it did not have.
func (c *change) isGained(o *manifest.Object) bool {
	return slices.ContainsFunc(c.after.Report.Targets, func(target string) bool {
		// A file that its deployer no longer reads is pruned like one that is deleted.
		isDropped := len(o.Deployers()) > 0 && c.after.Report.IsUndeployed(target)
		return !isDropped && c.after.sides[target].Deploys(o.Identity()) && !c.before.sides[c.counterparts[target]].Deploys(o.Identity())
	})
}

// isAdopted reports whether an object that nothing was seen to deploy is now deployed from the same file. The namespace that it
// had was only a guess, unless it was written.
func (c *change) isAdopted(o *manifest.Object) bool {
	if len(o.Deployers()) > 0 || o.Value.Get("metadata", "namespace").IsSet() {
		return false
	}
	isLaterCopy := func(later *manifest.Object) bool {
		return later.Name == o.Name && later.Kind == o.Kind && len(later.Deployers()) > 0 && later.Origin.Start().File == o.Origin.Start().File
	}
	return slices.ContainsFunc(c.after.Report.Targets, func(target string) bool { return slices.ContainsFunc(c.after.Objects[target], isLaterCopy) })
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
