package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
)

// past is the state that a run is compared with.
type past struct {
	outcome
	// config is the configuration as it was, and empty if there was none. It and commit are nil for a baseline.
	config *config.Config
	// commit stays open until the comparison is done, which may read its files to find a line.
	commit *gitrev.Commit
	// job audited the commit.
	job *Job
}

func (p past) close() {
	if p.commit != nil {
		p.commit.Close()
	}
}

// compareWithBaseline finishes the job's state, and holds it against an earlier report.
func (j *Job) compareWithBaseline(ctx context.Context, before, after compare.State) {
	j.applyConfig(&after)
	before.Identify = j.identify
	after.Unaudited = j.beyondPaths(ctx)
	j.markStanding(after.Report, j.waiversOfBaseline(before.Report))
	compare.Compare(j.Baseline, before, after)
}

// compareWithBase finishes the job's state, holds it against the base, and returns it. It adds the findings of the rules
// that read the base, and one for each way in which the change loosens the audit.
func (j *Job) compareWithBase(ctx context.Context, eng *engine.Engine, before past, after outcome) (outcome, error) {
	after.Formerly = j.renamedTargets(before.config)
	drops, err := j.dropsSince(ctx, before.config, after.Formerly)
	if err != nil {
		return after, err
	}
	after.Unaudited = func(target, file string) bool {
		return slices.ContainsFunc(drops, func(d drop) bool { return d.hides(j.identify(target).Family, file) })
	}
	after.Counterparts = compare.Counterparts(before.State, after.State)
	if after, err = j.withoutDeleted(ctx, eng, before.State, after); err != nil {
		return after, err
	}
	c, err := before.changeTo(ctx, eng, after)
	if err != nil {
		return after, err
	}
	if j.diff != nil {
		apart, err := j.keptApart(ctx, eng, c)
		if err != nil {
			return after, err
		}
		after.Report.Diff = j.diffOf(apart, before.config, drops)
		if j.diff.isAlone {
			return after, nil
		}
	}
	if err := c.audit(ctx, eng); err != nil {
		return after, err
	}
	j.applyConfig(&after.State)
	earlier := j.earlierWaivers(before.config, after.Formerly)
	j.markStanding(after.Report, earlier.stood)
	compare.Compare(j.Base, before.State, after.State)
	after.Report.Findings = append(after.Report.Findings, j.loosenings(before, after.State, earlier, drops)...)
	return after, nil
}

// withoutDeleted audits the job again if its snapshots hold objects that the change deletes. Which those are is known only
// once both sides have been read.
func (j *Job) withoutDeleted(ctx context.Context, eng *engine.Engine, before compare.State, after outcome) (outcome, error) {
	j.deleted = compare.DeletedFromSnapshots(before, after.State)
	defer func() { j.deleted = nil }()
	if len(j.deleted) == 0 {
		return after, nil
	}
	again, err := j.state(ctx, eng)
	again.Formerly = after.Formerly
	again.Unaudited = after.Unaudited
	again.Counterparts = after.Counterparts
	return again, err
}

// renamedTargets returns the earlier name of each target that has a new one: it reads a path or chart of a target that
// is gone.
func (j *Job) renamedTargets(was *config.Config) map[string]string {
	formerly, gone := map[string]string{}, targetsNotIn(was, j.Config)
	for _, t := range targetsNotIn(j.Config, was) {
		shared := func(other config.Target) int {
			theirs := manifestPaths(other)
			return len(slices.DeleteFunc(manifestPaths(t), func(path string) bool { return !slices.Contains(theirs, path) }))
		}
		if len(gone) == 0 {
			break
		}
		byLikeness := func(a, b config.Target) int {
			return cmp.Or(shared(a)-shared(b), destinationLikeness(a, t)-destinationLikeness(b, t))
		}
		if likeliest := slices.MaxFunc(gone, byLikeness); shared(likeliest) > 0 {
			formerly[t.Name] = likeliest.Name
			gone = slices.DeleteFunc(gone, func(other config.Target) bool { return other.Name == likeliest.Name })
		}
	}
	return formerly
}

// targetsNotIn returns the targets of one configuration whose names the other lacks.
func targetsNotIn(cfg, other *config.Config) []config.Target {
	return slices.DeleteFunc(slices.Clone(cfg.Targets), func(t config.Target) bool { return other.Target(t.Name) != nil })
}

func manifestPaths(t config.Target) []string {
	t.Snapshots = nil
	return config.Names(pathsOf(t))
}

// markStanding finds the waived findings that only waivers without a size cover, all of which stood before the change.
func (j *Job) markStanding(r *finding.Report, stood func(config.Waiver) bool) {
	matching := j.waiverMatcher()
	for i := range r.Waived {
		f := &r.Waived[i].Finding
		r.Waived[i].Standing = !slices.ContainsFunc(j.covering(matching(f), f), func(w config.Waiver) bool { return w.UpTo != "" || !stood(w) })
	}
}

// waiversOfBaseline returns a test of whether the run that wrote a report had a waiver. Each of its waivers either
// matches a waived finding or was reported as unused.
func (j *Job) waiversOfBaseline(r *finding.Report) func(config.Waiver) bool {
	had, matching := map[string]bool{}, j.waiverMatcher()
	for _, waived := range r.Waived {
		for _, i := range matching(&waived.Finding) {
			had[j.Config.Waivers[i].String()] = true
		}
	}
	for _, f := range r.Findings {
		if f.Rule == ruleUnusedWaiver {
			had[f.Subject] = true
		}
	}
	return func(w config.Waiver) bool { return had[w.String()] }
}

// earlierWaivers are the base's waivers that would still be in force.
type earlierWaivers struct {
	all     []config.Waiver
	byGlobs map[string][]config.Waiver
}

func (j *Job) earlierWaivers(was *config.Config, formerly map[string]string) earlierWaivers {
	earlier := earlierWaivers{byGlobs: map[string][]config.Waiver{}}
	for _, w := range was.Waivers {
		for now, then := range formerly {
			if string(w.Target) == then {
				w.Target = config.Glob(now)
			}
		}
		if !w.Expired(j.Now) {
			earlier.all = append(earlier.all, w)
			earlier.byGlobs[w.String()] = append(earlier.byGlobs[w.String()], w)
		}
	}
	return earlier
}

// any reports whether an earlier waiver that spans w passes a test. Most are unchanged, and need no search.
func (e earlierWaivers) any(w config.Waiver, test func(earlier config.Waiver) bool) bool {
	return slices.ContainsFunc(e.byGlobs[w.String()], test) ||
		slices.ContainsFunc(e.all, func(earlier config.Waiver) bool { return earlier.Spans(w) && test(earlier) })
}

// stood reports whether the base had a waiver, without a size. A new reason or date does not make it another.
func (e earlierWaivers) stood(w config.Waiver) bool {
	return e.any(w, func(earlier config.Waiver) bool { return earlier.UpTo == "" })
}
