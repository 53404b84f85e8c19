package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/compare"
	"github.com/manifest-audit/audit/internal/config"
	"github.com/manifest-audit/audit/internal/document"
	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/gitrev"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker"
)

// earlier gives the state that a run is compared with.
type earlier func(ctx context.Context, eng *engine.Engine) (compare.State, error)

// findEarlier checks the job's base or baseline, so that a mistake shows before any long work. It returns nil if the
// job has neither.
func (j *Job) findEarlier(ctx context.Context) (earlier, error) {
	switch {
	case j.Base != "" && j.Baseline != "":
		return nil, errors.New("--base and --baseline cannot be used together")
	case j.Baseline != "":
		j.Exclude = append(j.Exclude, j.Baseline)
		state, err := readBaseline(j.Baseline)
		return func(context.Context, *engine.Engine) (compare.State, error) { return state, nil }, err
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
	return func(ctx context.Context, eng *engine.Engine) (compare.State, error) {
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
			paths = append(paths, walker.RealPath(path.Name))
		}
	}
	repo, err := gitrev.Open(ctx, j.Root)
	if len(paths) > 0 && (err != nil || !slices.ContainsFunc(paths, repo.Contains)) {
		if root := walker.FindRoot(paths[0]); exists(filepath.Join(root, ".git")) {
			return gitrev.Open(ctx, root)
		}
	}
	return repo, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (j *Job) auditBase(ctx context.Context, eng *engine.Engine, repo gitrev.Repo, commit string) (compare.State, error) {
	checkout, err := repo.Checkout(ctx, commit)
	if err != nil {
		return compare.State{}, err
	}
	defer func() { _ = checkout.Close() }() // What is left in the temporary directory does no harm.
	files := &baseCopy{head: j, Checkout: checkout, here: walker.RealPath(".")}
	cfg, err := files.config(ctx)
	if err != nil {
		return compare.State{}, err
	}
	base, err := files.job(ctx, cfg)
	if err != nil {
		return compare.State{}, err
	}
	state, err := base.state(ctx, eng)
	if err != nil {
		return compare.State{}, err
	}
	state.Unselected = j.unselected(cfg)
	// The same input must give the same bytes, and so cannot name the temporary directory.
	restore := strings.NewReplacer(checkout.Path(walker.RealPath("."))+string(filepath.Separator), "", checkout.Dir(), "")
	for i := range state.Report.Findings {
		f := &state.Report.Findings[i]
		f.Message, f.Help = restore.Replace(f.Message), restore.Replace(f.Help)
		f.Location.File = strings.TrimPrefix(f.Location.File, filepath.ToSlash(checkout.Dir()))
	}
	return state, nil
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
			text, _ := readFile(file, document.MaxFileSize)
			documents, _ := new(document.Reader).Documents(document.File{Name: walker.ReportPath(j.Root, file), Text: string(text)})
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

// job takes the configuration as it was at the base.
func (b *baseCopy) job(ctx context.Context, cfg *config.Config) (*Job, error) {
	head := b.head
	base := &Job{Request: head.Request, Now: head.Now, snapshots: head.snapshots, head: head, copyDir: b.Dir()}
	base.Root, base.Paths, base.Exclude = b.Path(head.Root), b.inCopy(head.Paths), b.inCopy(head.Exclude)
	base.Snapshots = config.Names(b.snapshots(ctx, config.Paths(head.Snapshots...)))
	// Levels are today's, so that raising one does not make old findings new.
	base.Config = &config.Config{
		Dir: b.Path(b.absolute(cfg.Dir)), Rules: head.Config.Rules, Targets: head.Config.Targets,
		Waivers: cfg.Waivers, Snapshots: b.snapshots(ctx, cfg.Snapshots),
	}
	for _, t := range head.Targets {
		if head.usesConfigTargets() && len(cfg.Targets) > 0 {
			i := slices.IndexFunc(cfg.Targets, func(earlier config.Target) bool { return earlier.Name == t.Name })
			if t.Paths, t.Charts = nil, nil; i >= 0 {
				t = cfg.Targets[i]
			}
		}
		base.Targets = append(base.Targets, b.target(ctx, t))
	}
	err := b.fetch(ctx)
	base.lent = b.lent
	return base, err
}

// config returns the configuration as it was at the base, since a change to a target's paths or values is a change
// like any other. Where there was none, or a broken one, today's stands in.
func (b *baseCopy) config(ctx context.Context) (*config.Config, error) {
	current := b.head.Config
	path, _ := b.Resolve(b.absolute(current.File))
	if current.File == "" || !b.Has(path) {
		return current, nil
	}
	if _, err := b.Add(ctx, []string{path}, nothing); err != nil {
		return nil, err
	}
	if text, err := readFile(b.Path(path), config.MaxSize); err == nil {
		if cfg, err := config.Parse(walker.ReportPath(b.head.Root, current.File), text, current.Dir); err == nil {
			return cfg, nil
		}
	}
	return current, nil
}

// absolute does not resolve the links within the repository, which may have led elsewhere at the base.
func (b *baseCopy) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(b.here, path)
	}
	if !b.Contains(path) {
		return walker.RealPath(path)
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
			case b.generated(ctx, name):
				chart.Values = append(chart.Values, file)
			}
		}
		base.Charts = append(base.Charts, chart)
	}
	return base
}

// generated reports whether a path exists, and is of a kind that git will never hold.
func (b *baseCopy) generated(ctx context.Context, path string) bool {
	return exists(path) && (!b.Contains(walker.RealPath(path)) || b.Ignored(ctx, path))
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
		case exists(path.Name) && !b.Tracked(ctx, walker.RealPath(name)):
			base = append(base, path)
		}
	}
	return base
}
