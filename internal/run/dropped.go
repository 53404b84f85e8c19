package run

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// A drop is a path, chart or snapshot that the base audited for a target, that still exists, and that the change leaves
// out.
type drop struct {
	// target is the one that no longer audits it. If that is gone, removed is its name.
	target, removed string
	// field is the key that listed it.
	field string
	// path is its report path, and files are those of what is no longer read. A chart counts as one.
	path  string
	files []string
	// objects are the labels of what an edit to a destination takes away or alters.
	objects []string
	// at is the glob that leaves it out, if one does.
	at config.Place
	// harmless says that nothing is loosened, as when another target reads it now.
	harmless bool
}

// hides reports whether a file is no longer audited for a target.
func (d drop) hides(target, file string) bool {
	_, found := slices.BinarySearch(d.files, file)
	return d.target == target && (found || (d.field == "charts" || d.field == "values") && dirs.Contains(d.files[0], file))
}

// dropsSince compares what an earlier configuration would audit in today's files with what the job does.
func (j *Job) dropsSince(ctx context.Context, was *config.Config, formerly map[string]string) ([]drop, error) {
	earlier, later := j.targetsUnder(was), j.targetsUnder(j.Config)
	successor := map[string]*config.Target{}
	var gained config.Target
	for i, t := range later {
		name := cmp.Or(formerly[t.Name], t.Name)
		successor[name] = &later[i]
		var then config.Target
		if k := slices.IndexFunc(earlier, func(other config.Target) bool { return other.Name == name }); k >= 0 {
			then = earlier[k]
		}
		more := without(t, then)
		if len(pathsOf(more)) > 0 {
			gained = joined(gained, more)
		}
	}
	var drops []drop
	for _, then := range earlier {
		// What one target lost and another gained has moved. What a removed target had may be in any other.
		kept, template := joined(later...), drop{removed: then.Name}
		if now := successor[then.Name]; now != nil {
			if j.usesConfigTargets() && !j.runs(now.Name) {
				continue
			}
			kept, template = joined(*now, gained), drop{target: now.Name}
		}
		found, err := j.dropsOf(ctx, without(then, kept), kept, template)
		if err != nil {
			return nil, err
		}
		if successor[then.Name] != nil || len(found) == 0 {
			clusters, err := j.droppedDestination(ctx, then, successor[then.Name], later)
			if err != nil {
				return nil, err
			}
			found = append(found, clusters...)
		}
		drops = append(drops, found...)
		if now := successor[then.Name]; now != nil {
			template.harmless = true
			moved, err := j.dropsOf(ctx, without(without(then, *now), without(then, kept)), *now, template)
			if err != nil {
				return nil, err
			}
			excluded, err := j.newlyExcluded(ctx, then, *now, kept)
			if err != nil {
				return nil, err
			}
			drops = slices.Concat(drops, moved, excluded, j.droppedValues(then, *now))
		}
	}
	return drops, nil
}

// droppedValues returns a drop for each values file that still exists, and that a chart is no longer rendered with.
func (j *Job) droppedValues(then, now config.Target) []drop {
	var drops []drop
	stillNamed := config.Names(pathsOf(now))
	for _, chart := range then.Charts {
		for _, values := range chart.Values {
			if slices.Contains(stillNamed, chart.Path.Name) && !slices.Contains(stillNamed, values.Name) && j.isReadable(values) {
				drops = append(drops, drop{target: now.Name, field: "values", path: j.tree.ReportPath(values.Name), files: []string{j.tree.ReportPath(chart.Path.Name)}})
			}
		}
	}
	return drops
}

// targetsUnder returns what this command line audits under a configuration, each target with all its snapshots and
// exclusions.
func (j *Job) targetsUnder(cfg *config.Config) []config.Target {
	targets := slices.Clone(cfg.Targets)
	if len(j.Paths) > 0 || len(targets) == 0 {
		targets = []config.Target{j.defaultTarget()}
	}
	for i, t := range targets {
		targets[i].Snapshots = slices.Concat(cfg.Snapshots, t.Snapshots, config.Snapshots(j.Snapshots...))
		targets[i].Exclude = slices.Concat(j.commonExclusions(cfg), t.Exclude)
	}
	return targets
}

// joined returns one target that reads all that the given ones do.
func joined(targets ...config.Target) config.Target {
	var all config.Target
	for _, t := range targets {
		all.Paths = append(all.Paths, t.Paths...)
		all.Snapshots = append(all.Snapshots, t.Snapshots...)
		all.Charts = append(all.Charts, t.Charts...)
		all.Exclude = append(all.Exclude, t.Exclude...)
	}
	return all
}

// without returns what t names and other does not.
func without(t, other config.Target) config.Target {
	theirs := config.Names(pathsOf(other))
	named := func(path config.Path) bool { return slices.Contains(theirs, path.Name) }
	t.Paths = slices.DeleteFunc(slices.Clone(t.Paths), named)
	t.Snapshots = slices.DeleteFunc(slices.Clone(t.Snapshots), named)
	t.Charts = slices.DeleteFunc(slices.Clone(t.Charts), func(c config.Chart) bool { return named(c.Path) })
	return t
}

// dropsOf returns a drop for each thing in lost that holds manifests which kept does not read.
func (j *Job) dropsOf(ctx context.Context, lost, kept config.Target, template drop) ([]drop, error) {
	var drops []drop
	add := func(field string, path config.Path, files []string) {
		d := template
		d.field = field
		d.path = j.tree.ReportPath(path.Name)
		d.files = files
		drops = append(drops, d)
	}
	for _, chart := range lost.Charts {
		if j.isReadable(chart.Path) {
			add("charts", chart.Path, []string{j.tree.ReportPath(chart.Path.Name)})
		}
	}
	for _, snapshot := range lost.Snapshots {
		// Another revision of the same files is no loss.
		address := remote.Printable(snapshot.Name)
		isSame := func(other config.Path) bool { return remote.Printable(other.Name) == address }
		if snapshot.IsRemote && !slices.ContainsFunc(kept.Snapshots, isSame) {
			d := template
			d.field = "snapshots"
			d.path = address
			d.files = []string{address}
			drops = append(drops, d)
		}
	}
	if len(lost.Paths)+len(lost.Snapshots) == 0 {
		return drops, nil
	}
	read, err := j.covered(ctx, kept)
	if err != nil {
		return nil, err
	}
	for i, path := range slices.Concat(lost.Paths, lost.Snapshots) {
		held, err := j.covered(ctx, config.Target{Paths: []config.Path{path}, Charts: kept.Charts, Exclude: lost.Exclude})
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(held.Read, func(file, _ string) bool { return read.Read[file] != "" || !holdsManifests(file) })
		switch files := slices.Sorted(maps.Values(held.Read)); {
		case len(files) == 0:
		case i < len(lost.Paths):
			add("paths", path, files)
		default:
			add("snapshots", path, files)
		}
	}
	return drops, nil
}

func (j *Job) isReadable(path config.Path) bool {
	_, err := j.treeFor(path).Stat(path.Name)
	return path.Name != StdinPath && err == nil
}

// readable returns those of the paths that exist and are within bounds.
func (j *Job) readable(paths []config.Path) []config.Path { return keep(paths, j.isReadable) }

// covered is walker.Covered for the paths and snapshots of a target that exist.
func (j *Job) covered(ctx context.Context, t config.Target) (walker.Coverage, error) {
	paths := j.readable(slices.Concat(t.Paths, t.Snapshots))
	files, err := walker.Covered(ctx, config.Names(paths), j.walkOptions(t.Exclude))
	for _, chart := range t.Charts {
		dir := j.tree.RealPath(chart.Path.Name)
		maps.DeleteFunc(files.Read, func(file, _ string) bool { return dirs.Contains(dir, file) })
	}
	return files, err
}

// beyondPaths returns a test of whether a file of a baseline still exists, and is not among those that a target reads.
func (j *Job) beyondPaths(ctx context.Context) func(target, file string) bool {
	var covered once.Map[string, map[string]string]
	return func(target, file string) bool {
		targets := j.targetsUnder(j.Config)
		i := slices.IndexFunc(targets, func(t config.Target) bool { return t.Name == j.identify(target).Family })
		path := j.pathOfReported(file)
		if i < 0 || path == source.RealPath(j.Config.File) || !j.tree.From(path).IsFile(path) {
			return false
		}
		within := func(named config.Path) bool { return dirs.Contains(source.RealPath(named.Name), path) }
		excluded := slices.ContainsFunc(targets[i].Exclude, func(e config.Exclusion) bool { return e.Covers(path) })
		if slices.ContainsFunc(pathsOf(targets[i]), within) && !excluded || slices.Contains(j.Paths, StdinPath) {
			return false
		}
		return covered.Get(targets[i].Name, func() map[string]string {
			files, _ := j.covered(ctx, targets[i]) // The audit has listed the same paths.
			return files.Read
		})[path] == ""
	}
}
