package run

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/run/config"
)

// exclusions returns the request's globs.
func (req *Request) exclusions() ([]config.Exclusion, error) {
	var all []config.Exclusion
	for _, glob := range req.Exclude {
		e, err := config.NewExclusion(filepath.ToSlash(glob), ".")
		if err != nil {
			return nil, fmt.Errorf("--exclude: %w", err)
		}
		all = append(all, e)
	}
	return all, nil
}

// commonExclusions returns what no walk of this command line enters under a configuration.
func (j *Job) commonExclusions(cfg *config.Config) []config.Exclusion {
	flags, _ := j.exclusions() // newJob has checked them.
	return slices.Concat(cfg.Exclude, flags)
}

func anyNames(exclusions []config.Exclusion) func(resolved string) bool {
	return func(resolved string) bool {
		return slices.ContainsFunc(exclusions, func(e config.Exclusion) bool { return e.Names(resolved) })
	}
}

// newlyExcluded returns the drops for the globs that now has and then lacks. Kept is all that is read in then's place.
func (j *Job) newlyExcluded(ctx context.Context, then, now, kept config.Target) ([]drop, error) {
	added := slices.DeleteFunc(slices.Clone(now.Exclude), func(e config.Exclusion) bool { return slices.ContainsFunc(then.Exclude, e.Equal) })
	if len(added) == 0 {
		return nil, nil
	}
	after, err := j.covered(ctx, kept)
	if err != nil {
		return nil, err
	}
	before, err := j.covered(ctx, then)
	if err != nil {
		return nil, err
	}
	lost := maps.Clone(before.Read)
	maps.Copy(lost, before.Glimpsed)
	maps.DeleteFunc(lost, func(file, _ string) bool { return after.Read[file] != "" || after.Glimpsed[file] != "" })
	var drops []drop
	for _, e := range added {
		audited := drop{target: now.Name, field: "exclude", path: string(e.Glob), at: e.At}
		// To exclude what was never audited loosens nothing, and fixes nothing either.
		unaudited := drop{target: now.Name, field: "exclude", harmless: true}
		for file, name := range lost {
			switch {
			case !e.Covers(file):
			case before.Read[file] != "" && holdsManifests(file):
				audited.files = append(audited.files, name)
			default:
				unaudited.files = append(unaudited.files, name)
			}
		}
		slices.Sort(audited.files)
		slices.Sort(unaudited.files)
		drops = append(drops, audited, unaudited)
	}
	return slices.DeleteFunc(drops, func(d drop) bool { return len(d.files) == 0 }), nil
}
