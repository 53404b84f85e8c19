package run

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/run/diff"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// diffRequest asks for the rendered change since the base.
type diffRequest struct {
	verbose bool
	// isAlone says that no findings are wanted with it.
	isAlone bool
}

// DiffFor has Audit fill its report's Diff, if the job has a base and one of the formats shows that.
func (j *Job) DiffFor(format string, outputs []Output, verbose bool) {
	showsDiff := func(format string) bool { return format == "markdown" || format == "html" }
	if j.Base != "" && (showsDiff(format) || slices.ContainsFunc(outputs, func(o Output) bool { return showsDiff(o.Format) })) {
		j.diff = &diffRequest{verbose: verbose}
	}
}

// Diff returns how the rendered objects differ from those of the job's base, which it must have.
func (j *Job) Diff(ctx context.Context, verbose bool) (*finding.Diff, error) {
	// The user's policies change no object.
	eng, err := engine.New(engine.Options{})
	if err != nil {
		return nil, err
	}
	j.diff = &diffRequest{verbose: verbose, isAlone: true}
	r, err := j.Audit(ctx, eng)
	if err != nil {
		return nil, err
	}
	return r.Diff, nil
}

// listsRemovedTargets reports whether the base is read for the targets that the configuration no longer has. An audit
// only names those.
func (j *Job) listsRemovedTargets() bool { return j.diff != nil && j.diff.isAlone && len(j.Only) == 0 }

// keptApart returns a change in which the overlays that were targets of their own still are. They become one target when
// they come to agree, or when all but one fail to build, and none would then meet its own earlier build.
func (j *Job) keptApart(ctx context.Context, eng *engine.Engine, c *change) (*change, error) {
	j.split = compare.NewlyWhole(c.before.State, c.after.State)
	defer func() { j.split = nil }()
	if len(j.split) == 0 {
		return c, nil
	}
	after, err := j.state(ctx, eng)
	if err != nil {
		return nil, err
	}
	after.Formerly = c.after.Formerly
	return &change{c.before, after, compare.Counterparts(c.before.State, after.State)}, nil
}

// diffOf compares the objects of the two sides. Was is the configuration of the base.
func (j *Job) diffOf(c *change, was *config.Config, drops []drop) *finding.Diff {
	before, after := j.diffTargets(c.before), j.diffTargets(c.after)
	in := diff.Input{Before: before, After: after, Counterparts: c.counterparts, Verbose: j.diff.verbose}
	paired := slices.Collect(maps.Values(c.counterparts))
	for _, t := range before {
		for now, then := range c.after.Formerly {
			if t.Family == then {
				t.Family = now
			}
		}
		t.IsUnselected = len(j.Only) > 0 && !j.runs(t.Family) && !slices.Contains(paired, t.Name)
	}
	in.Dropped = j.diffDrops(was, drops)
	result := diff.Of(in)
	result.Base = j.Base
	result.Unseen = append(result.Unseen, j.unreadTargets(c, was)...)
	return result
}

func (j *Job) diffTargets(o outcome) []*diff.Target {
	var targets []*diff.Target
	for _, name := range o.Report.Targets {
		side, id := o.sides[name], o.Identify(name)
		home, _ := o.HomeOf(name)
		t := &diff.Target{
			Name: name, Family: id.Family, Part: id.Part, Home: home,
			IsFollowed: o.Report.Entries[name] != "", IsUndeployed: o.Report.IsUndeployed(name),
			Objects: side.Rendered(), BlindSpots: side.BlindSpots(),
		}
		if !j.NoFollow {
			t.BlindSpots = append(t.BlindSpots, side.Untried()...)
		}
		for _, skip := range side.Report.Skipped {
			if skip.Reason == manifest.SkipUnparsed {
				t.Unparsed = append(t.Unparsed, skip.File)
			}
		}
		for _, f := range side.Report.Findings {
			if f.Rule == manifest.RuleNoObjects && f.Subject == "" {
				t.Emptiness = &engine.BlindSpot{Scope: engine.NoObject, Message: f.Message, Location: f.Location}
			}
		}
		targets = append(targets, t)
	}
	return targets
}

// diffDrops returns what still exists, and is no longer read.
func (j *Job) diffDrops(was *config.Config, drops []drop) []diff.Drop {
	var dropped []diff.Drop
	for _, d := range drops {
		if d.target != "" && !d.harmless && d.field != "snapshots" && len(d.files) > 0 {
			dropped = append(dropped, diff.Drop{Family: d.target, Path: d.path, Files: d.files})
		}
		// An overlay that has no manifest of its own still makes objects.
		for _, file := range d.files {
			if d.harmless && d.field == "exclude" && kustomize.IsFileName(path.Base(file)) {
				dropped = append(dropped, diff.Drop{Family: d.target, Path: file, Files: []string{file}})
			}
		}
	}
	for _, t := range targetsNotIn(was, j.Config) {
		for _, left := range j.readable(without(t, joined(j.Config.Targets...)).Paths) {
			name := j.tree.ReportPath(left.Name)
			dropped = append(dropped, diff.Drop{Family: t.Name, Path: name, Files: []string{name}})
		}
	}
	return dropped
}

// unreadTargets names the targets that the configuration no longer has, and for which the base was not read.
func (j *Job) unreadTargets(c *change, was *config.Config) []finding.Unseen {
	if !j.usesConfigTargets() || len(j.Only) > 0 {
		return nil
	}
	var unseen []finding.Unseen
	for _, t := range targetsNotIn(was, j.Config) {
		if !slices.ContainsFunc(c.before.Report.Targets, func(name string) bool { return c.before.Identify(name).Family == t.Name }) {
			unseen = append(unseen, finding.Unseen{
				Targets: []string{t.Name}, Side: finding.BaseSide, Location: manifest.Location{File: j.tree.ReportPath(was.File), Line: 1},
				Message: fmt.Sprintf("the target %q is removed; audit diff lists its objects", t.Name),
			})
		}
	}
	return unseen
}
