package gitrev

import (
	"context"
	"path"
	"slices"
	"strings"
)

// sparse returns a test of whether a sparse checkout leaves an entry of the commit out. Both sides of a comparison must
// lack the same files, or moving one would look like a saving.
func (l *listing) sparse(ctx context.Context) (func(entry) bool, error) {
	isAbsent := func(e entry) bool { return e.tag == "S" && !l.exists(e.name) }
	if !l.isSet(ctx, "core.sparseCheckout") {
		return func(e entry) bool { return isAbsent(l.index[e.name]) }, nil
	}
	isWanted, err := l.sparsePatterns(ctx)
	// A file that the change moves out of sight is known there by its content or its base name.
	movedAway := map[string]bool{}
	for name, e := range l.index {
		if _, old := l.committed[name]; !old && isAbsent(e) {
			movedAway[e.id] = true
			movedAway[path.Base(name)] = true
		}
	}
	return func(e entry) bool {
		if indexed, kept := l.index[e.name]; kept {
			return isAbsent(indexed)
		}
		return !isWanted(e.name) || movedAway[e.id] || movedAway[path.Base(e.name)]
	}, err
}

func (r Repo) isSet(ctx context.Context, key string) bool {
	value, err := r.line(ctx, "config", "--type=bool", key)
	return err == nil && value == "true"
}

// sparsePatterns returns a test of whether the patterns take in a name of the commit.
// https://git-scm.com/docs/git-sparse-checkout/2.39.0#_internalscone_pattern_set
func (l *listing) sparsePatterns(ctx context.Context) (func(name string) bool, error) {
	if !l.isSet(ctx, "core.sparseCheckoutCone") {
		patterns, err := l.line(ctx, "rev-parse", "--git-path", "info/sparse-checkout")
		if err != nil {
			return nil, err
		}
		matches, err := l.records(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-from="+patterns, "--with-tree="+l.commit)
		wanted := setOf(matches)
		return func(name string) bool { return wanted[name] }, err
	}
	list, err := l.line(ctx, "-c", "core.quotePath=false", "sparse-checkout", "list")
	cone := strings.FieldsFunc(list, func(c rune) bool { return c == '\n' })
	return func(name string) bool {
		dir := path.Dir(name) + "/"
		return dir == "./" || slices.ContainsFunc(cone, func(listed string) bool {
			return strings.HasPrefix(dir, listed+"/") || strings.HasPrefix(listed+"/", dir)
		})
	}, err
}
