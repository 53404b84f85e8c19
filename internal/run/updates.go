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
func auditChanges(ctx context.Context, eng *engine.Engine, before, after outcome) error {
	earlierOf := func(target string) *engine.Side { return before.sides[after.Counterparts[target]] }
	targets := after.Report.Targets
	isGained := func(id manifest.Identity) bool {
		return slices.ContainsFunc(targets, func(target string) bool { return after.sides[target].Deploys(id) && !earlierOf(target).Deploys(id) })
	}
	found := make([][]finding.Finding, len(targets))
	errs := make([]error, len(targets))
	parallel.For(runtime.GOMAXPROCS(0), len(targets), func(i int) {
		target := targets[i]
		moved := func(o *manifest.Object) bool {
			return isGained(o.Identity()) || after.Unaudited(target, o.RootCreator().Origin.Start().File)
		}
		found[i], errs[i] = eng.AuditChange(ctx, earlierOf(target), after.sides[target], moved)
		compare.FollowToEdits(before.Objects[after.Counterparts[target]], after.Objects[target], found[i])
	})
	after.Report.Findings = append(after.Report.Findings, slices.Concat(found...)...)
	return cmp.Or(errs...)
}

// awaitsBase reports whether a waiver is only for rules that read the base, in a run that gives them none.
func (j *Job) awaitsBase(w config.Waiver, rules []finding.Rule) bool {
	if j.Base != "" && j.head == nil {
		return false
	}
	matching := slices.DeleteFunc(slices.Clone(rules), func(rule finding.Rule) bool { return !w.Rule.Match(rule.ID) })
	return len(matching) > 0 && !slices.ContainsFunc(matching, func(rule finding.Rule) bool { return !rule.ReadsBase })
}
