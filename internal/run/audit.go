package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/run/advice"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// NewEngine returns the engine for the job, and checks the configuration against its rules.
func (j *Job) NewEngine() (*engine.Engine, error) {
	policies, err := j.PolicyOptions()
	if err != nil {
		return nil, err
	}
	eng, err := engine.New(engine.Options{Policies: policies})
	if err != nil {
		return nil, err
	}
	return eng, j.Config.Check(eng.Rules(), report.Formats())
}

// Audit reads and audits the job's targets, and returns one report on all of them.
func (j *Job) Audit(ctx context.Context, eng *engine.Engine) (*finding.Report, error) {
	if err := j.checkPaths(); err != nil {
		return nil, err
	}
	earlier, err := j.findEarlier(ctx)
	if err != nil {
		return nil, err
	}
	// The first side to fail stops the other. Otherwise ctx lives on, since to locate a field later may take a render.
	ctx, cancel := context.WithCancelCause(ctx)
	stopOn := func(err error) {
		if err != nil {
			cancel(err)
		}
	}
	var before past
	defer func() { before.close() }()
	var other sync.WaitGroup
	if earlier != nil {
		other.Go(func() {
			var err error
			before, err = earlier(ctx, eng)
			stopOn(err)
		})
	}
	after, err := j.state(ctx, eng)
	stopOn(err)
	other.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	switch {
	case earlier == nil:
		j.applyConfig(&after.State)
	case j.Baseline != "":
		j.compareWithBaseline(ctx, before.State, after.State)
	default:
		if after, err = j.compareWithBase(ctx, eng, before, after); err != nil {
			return nil, err
		}
	}
	if !j.skipsAdvice {
		advise(before.State, after)
	}
	if j.Fixes {
		after.Report.Objects = slices.Concat(slices.Collect(maps.Values(after.Objects))...)
	}
	return mergeDuplicates(after.Report), nil
}

// AuditInput audits manifests that were read already as the one target of the job. It adds the snapshots, and applies
// levels and waivers. Of t, the paths and charts are not used.
func (j *Job) AuditInput(ctx context.Context, eng *engine.Engine, t config.Target, in manifest.Input) (*finding.Report, error) {
	if err := j.checkPaths(); err != nil {
		return nil, err
	}
	c, err := j.cluster(ctx, t, in)
	if err != nil {
		return nil, err
	}
	part, err := eng.Audit(ctx, c.Target)
	if err != nil {
		return nil, err
	}
	state := compare.State{Report: joinReports(eng, []audited{{Report: part, emptiness: c.emptiness}})}
	j.applyConfig(&state)
	advice.Give(state.Report, map[string]advice.Target{part.Targets[0]: {Name: part.Targets[0], Objects: part.Objects, Pricer: part.Pricer}})
	return mergeDuplicates(state.Report), nil
}

// outcome is the audit of a job's targets.
type outcome struct {
	compare.State
	// sides holds each target for the rules that read the base, in a run that has one.
	sides map[string]*engine.Side
	// pricers holds that of each target which may get advice.
	pricers map[string]finding.Pricer
}

// state audits the job's targets. Each finding of its report is of one target, and no level or waiver is applied yet.
func (j *Job) state(ctx context.Context, eng *engine.Engine) (outcome, error) {
	parts, err := eachCluster(ctx, j, func(c cluster) (audited, error) { return j.auditCluster(ctx, eng, c) })
	if err != nil {
		return outcome{}, err
	}
	state := compare.State{
		Report: joinReports(eng, parts), Identify: j.identify, Unselected: j.unselected(j.Config),
		Objects: map[string][]*manifest.Object{}, Lost: map[string]bool{}, DeclaresPools: map[string]bool{},
		Beside: map[string]manifest.Beside{}, Gaps: map[string][]manifest.Gap{}, Owners: map[string][]*manifest.Object{},
		Exists: func(file string) bool { return j.tree.Has(j.pathOfReported(file)) },
	}
	sides := map[string]*engine.Side{}
	pricers := map[string]finding.Pricer{}
	for _, part := range parts {
		name := part.Targets[0]
		state.Objects[name] = part.Objects
		state.Lost[name] = part.Lost
		state.DeclaresPools[name] = part.declaresPools
		state.Beside[name] = part.beside
		state.Gaps[name] = part.InputGaps
		if part.side != nil {
			state.Owners[name] = part.side.Owners()
		}
		sides[name] = part.side
		pricers[name] = part.Pricer
	}
	return outcome{state, sides, pricers}, nil
}

func (j *Job) auditCluster(ctx context.Context, eng *engine.Engine, c cluster) (audited, error) {
	part := audited{emptiness: c.emptiness, followed: c.followed, declaresPools: len(c.NodePools) > 0, beside: c.Input.Beside}
	if deleted := j.deleted[c.Name]; deleted != nil {
		c.Input.Objects = slices.DeleteFunc(slices.Clone(c.Input.Objects), deleted.Has)
	}
	// The engine copies the objects. Any use of c after that would keep the originals in memory too.
	name, entry, isUndeployed, unbuilt := c.Name, c.entry, c.isUndeployed, c.Input.Unbuilt
	c.Renders = j.diff != nil
	var err error
	if j.Base == "" {
		part.Report, err = eng.Audit(ctx, c.Target)
	} else if part.side, err = eng.AuditSide(ctx, c.Target); err == nil {
		part.Report = part.side.Report
	}
	if err != nil {
		return audited{}, err
	}
	noteUnbuilt(part.Findings, unbuilt)
	if isUndeployed {
		quieten(part.Report)
		part.Undeployed = []finding.UndeployedTarget{{Target: name, Objects: part.Summary.Objects}}
	}
	if entry != "" {
		part.Entries = map[string]string{name: entry}
	}
	part.idleQuotas = idleQuotas(part.Report)
	// A fleet has many objects. Only a comparison, advice and fixes need them.
	if j.Base == "" && !hasOverrun(part.Report) {
		part.Pricer = nil
		if j.Baseline == "" && !j.Fixes {
			part.Objects = nil
		}
	}
	return part, nil
}

// eachCluster reads the job's targets and gives each cluster to do, in parallel. Results and the choice among errors
// follow the order of the targets.
func eachCluster[T any](ctx context.Context, j *Job, do func(cluster) (T, error)) ([]T, error) {
	results, errs := make([][]T, len(j.Targets)), make([]error, len(j.Targets))
	var done atomic.Int64
	parallel.For(runtime.GOMAXPROCS(0), len(j.Targets), func(i int) {
		defer done.Add(1)
		status := func(doing string) {
			if len(j.Targets) > 1 {
				doing += fmt.Sprintf(" (%q; %d of %d targets done)", j.Targets[i].Name, done.Load(), len(j.Targets))
			}
			j.progress("%s", doing)
		}
		status("reading")
		var clusters []cluster
		if clusters, errs[i] = j.read(ctx, j.Targets[i]); errs[i] != nil {
			return
		}
		results[i] = make([]T, len(clusters))
		clusterErrs := make([]error, len(clusters))
		parallel.For(runtime.GOMAXPROCS(0), len(clusters), func(k int) {
			c := clusters[k]
			clusters[k] = cluster{} // The engine copies the objects, and the collector need not trace both.
			status(fmt.Sprintf("auditing %d objects", len(c.Input.Objects)))
			results[i][k], clusterErrs[k] = do(c)
		})
		errs[i] = cmp.Or(clusterErrs...)
	})
	return slices.Concat(results...), cmp.Or(context.Cause(ctx), cmp.Or(errs...))
}

// applyConfig applies the configuration's levels and waivers.
func (j *Job) applyConfig(state *compare.State) {
	r := state.Report
	r.Findings, state.Off = j.applyLevels(r.Findings)
	aboutWaivers, _ := j.applyLevels(j.applyWaivers(r))
	r.Findings = append(r.Findings, aboutWaivers...)
}

func joinReports(eng *engine.Engine, parts []audited) *finding.Report {
	reportEmpty(eng, parts)
	reportSplitNamespaces(eng, parts)
	r := &finding.Report{Version: finding.FormatVersion, Rules: eng.Rules(), Entries: map[string]string{}}
	for _, part := range parts {
		r.Targets = append(r.Targets, part.Targets...)
		maps.Copy(r.Entries, part.Entries)
		r.Undeployed = append(r.Undeployed, part.Undeployed...)
		r.Findings = append(r.Findings, part.Findings...)
		r.Skipped = append(r.Skipped, part.Skipped...)
		r.Append(part.Tables)
		r.Summary.Files += part.Summary.Files
		r.Summary.Objects += part.Summary.Objects
		r.Summary.Skipped += part.Summary.Skipped
	}
	r.Findings = firstOnly(r.Findings, kustomize.RuleBuildOption)
	return r
}

// firstOnly drops all but the first finding of a rule that says something about the whole run.
func firstOnly(findings []finding.Finding, rule string) []finding.Finding {
	var ofRule []finding.Finding
	for i := range findings {
		if findings[i].Rule == rule {
			ofRule = append(ofRule, findings[i])
		}
	}
	if len(ofRule) < 2 {
		return findings
	}
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Rule == rule })
	return append(findings, slices.MinFunc(ofRule, finding.Compare))
}

// applyLevels parts the findings of the rules that are on from those of the rules that are off.
func (j *Job) applyLevels(findings []finding.Finding) (on, off []finding.Finding) {
	levels := map[string]finding.Level{}
	for i := range findings {
		f := &findings[i]
		if _, known := levels[f.Rule]; !known {
			levels[f.Rule] = j.Config.Level(f.Rule)
		}
		f.Level = cmp.Or(levels[f.Rule], f.Level)
		if f.NeverAnError && f.Level == finding.Error {
			f.Level = finding.Warning
		}
		if f.Level == config.Off {
			off = append(off, *f)
		}
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Level == config.Off }), off
}
