package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// earlier gives the state that a run is compared with.
type earlier func(ctx context.Context, eng *engine.Engine) (past, error)

// findEarlier checks the job's base or baseline, so that a mistake shows before any long work. It returns nil if the
// job has neither.
func (j *Job) findEarlier(ctx context.Context) (earlier, error) {
	switch {
	case j.Base != "" && j.Baseline != "":
		return nil, errors.New("--base and --baseline cannot be used together")
	case j.Baseline != "":
		j.Exclude = append(j.Exclude, j.Baseline)
		if _, err := j.tree.From(j.Baseline).Resolve(j.Baseline); err != nil {
			return nil, fmt.Errorf("the baseline %s %w", j.Baseline, err)
		}
		state, err := readBaseline(j.Baseline)
		return func(context.Context, *engine.Engine) (past, error) { return past{State: state}, nil }, err
	case j.Base == "":
		return nil, nil
	}
	repo, err := j.repository(ctx)
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	commit, err := repo.MergeBase(ctx, j.Base)
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	return func(ctx context.Context, eng *engine.Engine) (past, error) {
		state, err := j.auditBase(ctx, eng, repo, commit)
		if err != nil {
			err = fmt.Errorf("--base: %w", err)
		}
		return state, err
	}, nil
}

func readBaseline(path string) (compare.State, error) {
	file, err := os.Open(path)
	if err != nil {
		return compare.State{}, fmt.Errorf("read the baseline: %w", err)
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	state, err := compare.ParseBaseline(file)
	if err != nil {
		err = fmt.Errorf("read the baseline %s: %w\nwrite one with: audit --format json", path, err)
	}
	return state, err
}

// repository returns the work tree that holds the job's manifests.
func (j *Job) repository(ctx context.Context) (gitrev.Repo, error) {
	var paths []string
	for _, t := range j.Targets {
		for _, path := range t.Paths {
			info, err := os.Stat(path.Name)
			if path.Name == StdinPath || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
				return gitrev.Repo{}, errors.New("piped input has no earlier revision; name the files, or use --baseline")
			}
			paths = append(paths, source.RealPath(path.Name))
		}
	}
	repo, err := gitrev.Open(ctx, j.Root)
	if len(paths) > 0 && (err != nil || !slices.ContainsFunc(paths, repo.Contains)) {
		if root, found := source.WorkTree(paths[0]); found {
			return gitrev.Open(ctx, root)
		}
	}
	return repo, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (j *Job) auditBase(ctx context.Context, eng *engine.Engine, repo gitrev.Repo, commit string) (past, error) {
	checkout, err := repo.Checkout(ctx, commit)
	if err != nil {
		return past{}, err
	}
	defer func() { _ = checkout.Close() }() // What is left in the temporary directory does no harm.
	files := &baseCopy{head: j, Checkout: checkout, here: source.RealPath(".")}
	cfg, err := files.config(ctx)
	if err != nil {
		return past{}, err
	}
	base, err := files.job(ctx, cfg)
	if err != nil {
		return past{}, err
	}
	state, err := base.state(ctx, eng)
	if err != nil {
		return past{}, err
	}
	state.Unselected = j.unselected(cfg)
	// The same input must give the same bytes, and so cannot name the temporary directory.
	restore := strings.NewReplacer(checkout.Path(source.RealPath("."))+string(filepath.Separator), "", checkout.Dir(), "")
	for i := range state.Report.Findings {
		f := &state.Report.Findings[i]
		f.Message, f.Help = restore.Replace(f.Message), restore.Replace(f.Help)
		f.Location.File = strings.TrimPrefix(f.Location.File, filepath.ToSlash(checkout.Dir()))
	}
	return past{state, cfg}, nil
}

// chartValues returns the values files of a target's charts, the one that wins first, if the job has a base to
// compare them with.
func (j *Job) chartValues(target string) []*manifest.Object {
	i := slices.IndexFunc(j.Targets, func(t config.Target) bool { return t.Name == j.family(target) })
	if j.Base == "" || i < 0 {
		return nil
	}
	var objects []*manifest.Object
	for _, chart := range j.Targets[i].Charts {
		files := append([]string{filepath.Join(chart.Path.Name, "values.yaml")}, config.Names(chart.Values)...)
		for _, file := range slices.Backward(files) {
			// Helm reports a file that cannot be read.
			text, _ := j.tree.From(file).ReadFile(file, document.MaxFileSize)
			documents, _ := new(document.Reader).Documents(document.File{Name: j.tree.ReportPath(file), Text: string(text)})
			if len(documents) > 0 {
				objects = append(objects, compare.Values(documents[0].Value, documents[0].Origin))
			}
		}
	}
	return objects
}

// baseCopy turns a job into the same job at the base, and copies from the base what that will read.
type baseCopy struct {
	head *Job
	*gitrev.Checkout
	here string
	// walked are the paths whose manifests are wanted, and whole those of which every file is.
	walked, whole []string
	lent          map[string][]string
}

// job takes the configuration as it was at the base. Where that had no targets, today's stand in.
func (b *baseCopy) job(ctx context.Context, cfg *config.Config) (*Job, error) {
	head := b.head
	base := &Job{Request: head.Request, Now: head.Now, snapshots: head.snapshots, head: head, copyDir: b.Dir()}
	base.Root, base.Paths, base.Exclude = b.Path(head.Root), b.inCopy(head.Paths), b.inCopy(head.Exclude)
	base.Snapshots = config.Names(b.snapshots(ctx, config.Paths(head.Snapshots...)))
	snapshots := cfg.Snapshots
	if cfg.File == "" {
		snapshots = head.Config.Snapshots
	}
	// Levels are today's, so that raising one does not make old findings new.
	base.Config = &config.Config{
		Dir: b.Path(b.absolute(cfg.Dir)), Rules: head.Config.Rules, Waivers: cfg.Waivers, Snapshots: b.snapshots(ctx, snapshots),
	}
	for _, t := range head.earlierTargets(cfg) {
		base.Targets = append(base.Targets, b.target(ctx, t))
	}
	if head.usesConfigTargets() {
		base.Config.Targets = base.Targets
	}
	err := b.fetch(ctx)
	base.lent = b.lent
	allowed := slices.Concat(head.AllowPaths, b.inCopy(head.AllowPaths), []string{head.Root})
	if !dirs.Contains(b.Top, head.Root) {
		allowed = append(allowed, b.Path(b.Top))
	}
	base.tree = source.New(source.Options{Root: base.Root, Allow: allowed})
	base.configTree = base.tree
	return base, err
}

// earlierTargets returns the targets of an earlier configuration that the job's are compared with.
func (j *Job) earlierTargets(was *config.Config) []config.Target {
	if !j.usesConfigTargets() || len(was.Targets) == 0 {
		return j.Targets
	}
	formerly := j.renamedTargets(was)
	gone := slices.DeleteFunc(targetsNotIn(was, j.Config), func(t config.Target) bool {
		return slices.Contains(slices.Collect(maps.Values(formerly)), t.Name)
	})
	var targets, added []config.Target
	for _, t := range j.Targets {
		if earlier := was.Target(cmp.Or(formerly[t.Name], t.Name)); earlier != nil {
			targets = append(targets, *earlier)
			continue
		}
		// A new target was only its snapshots.
		t.Paths = nil
		t.Charts = nil
		added = append(added, t)
	}
	// A target may have been renamed together with its directory, which only its content can tell.
	if len(added) > 0 && len(gone) > 0 {
		return append(targets, gone...)
	}
	return append(targets, added...)
}

// config returns the configuration as it was at the base, since a change to a target's paths or values is a change
// like any other. Where there was none, or a broken one, it is empty. One that git will never hold serves both sides.
func (b *baseCopy) config(ctx context.Context) (*config.Config, error) {
	head := b.head
	if head.Config.File != "" && b.generated(ctx, b.absolute(head.Config.File)) {
		return head.Config, nil
	}
	none := &config.Config{Dir: head.Config.Dir}
	name := head.ConfigFile
	if name == "" {
		name = head.findConfig(b.Has)
	}
	path, _ := b.Resolve(b.absolute(name))
	if name == "" || !b.Has(path) {
		return none, nil
	}
	if _, err := b.Add(ctx, []string{path}, nothing); err != nil {
		return nil, err
	}
	if text, err := readFile(b.Path(path), config.MaxSize); err == nil {
		if cfg, err := config.Parse(head.tree.ReportPath(name), text, filepath.Dir(name)); err == nil {
			cfg.File = name
			return cfg, nil
		}
	}
	return none, nil
}

// absolute does not resolve the links within the repository, which may have led elsewhere at the base.
func (b *baseCopy) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(b.here, path)
	}
	if !b.Contains(path) {
		return source.RealPath(path)
	}
	return filepath.Clean(path)
}

func (b *baseCopy) inCopy(paths []string) []string {
	copies := make([]string, len(paths))
	for i, path := range paths {
		copies[i] = b.Path(b.absolute(path))
	}
	return copies
}

// target returns what the base has of a target. A path that it lacks is compared with nothing.
func (b *baseCopy) target(ctx context.Context, t config.Target) config.Target {
	base := t
	base.Paths, base.Charts, base.Snapshots = nil, nil, b.snapshots(ctx, t.Snapshots)
	for _, path := range t.Paths {
		switch name := b.absolute(path.Name); {
		case b.Has(name):
			b.walked, base.Paths = append(b.walked, name), append(base.Paths, config.Path{Name: b.Path(name)})
		case b.head.Warn != nil && b.generated(ctx, name):
			b.head.Warn(path.Name + " is not kept in git, so it is compared with nothing; --baseline can compare it")
		}
	}
	for _, chart := range t.Charts {
		name := b.absolute(chart.Path.Name)
		if !b.Has(name) {
			continue
		}
		values := chart.Values
		b.whole, chart.Path, chart.Values = append(b.whole, name), config.Path{Name: b.Path(name)}, nil
		for _, file := range values {
			switch name := b.absolute(file.Name); {
			case b.Has(name):
				b.whole, chart.Values = append(b.whole, name), append(chart.Values, config.Path{Name: b.Path(name)})
			case b.head.isReadable(file) && b.generated(ctx, name):
				chart.Values = append(chart.Values, file)
			}
		}
		base.Charts = append(base.Charts, chart)
	}
	return base
}

// generated reports whether a path exists, and is of a kind that git will never hold.
func (b *baseCopy) generated(ctx context.Context, path string) bool {
	return exists(path) && (!b.Contains(source.RealPath(path)) || b.Ignored(ctx, path))
}

// snapshots returns the base's own copy of each snapshot that git keeps. Any other describes the cluster that both
// sides go to, and serves both.
func (b *baseCopy) snapshots(ctx context.Context, paths []config.Path) []config.Path {
	var base []config.Path
	for _, path := range paths {
		switch name := b.absolute(path.Name); {
		case path.Name == StdinPath:
			base = append(base, path)
		case b.Has(name):
			b.walked, base = append(b.walked, name), append(base, config.Path{Name: b.Path(name)})
		case b.head.isReadable(path) && !b.Tracked(ctx, source.RealPath(name)):
			base = append(base, path)
		}
	}
	return base
}
