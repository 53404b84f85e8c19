package config

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/manifest-audit/audit/internal/walker/source"
)

// Exclusion is a glob of what a walk does not enter.
type Exclusion struct {
	Glob Glob
	// Dir is the real directory that the glob is relative to.
	Dir string
	At  Place
	// pattern matches what Glob does, and nothing below that. A walk asks for every name that it meets.
	pattern string
}

func exclusionOf(glob Glob, dir string, at Place) Exclusion {
	return Exclusion{Glob: glob, Dir: source.RealPath(dir), At: at, pattern: strings.TrimSuffix(path.Clean(glob.pattern()), "/**")}
}

// NewExclusion returns the exclusion for a glob that is relative to dir, or absolute.
func NewExclusion(glob, dir string) (Exclusion, error) {
	e := exclusionOf(Glob(glob), dir, Place{})
	if !e.Glob.valid() {
		return e, fmt.Errorf("%q is not a valid glob", glob)
	}
	return e, nil
}

// Names reports whether the glob matches a real path itself. A walk asks at each step down, so it still enters a
// directory that was named to it.
func (e Exclusion) Names(resolved string) bool {
	return doublestar.MatchUnvalidated(e.pattern, e.relative(resolved))
}

// Covers reports whether the glob matches a real path, or a directory above it.
func (e Exclusion) Covers(resolved string) bool { return e.Glob.MatchFile(e.relative(resolved)) }

func (e Exclusion) relative(resolved string) string {
	if relative, err := filepath.Rel(e.Dir, resolved); err == nil && !filepath.IsAbs(string(e.Glob)) {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(resolved)
}

// Equal reports whether two exclusions say the same, wherever they are written.
func (e Exclusion) Equal(other Exclusion) bool { return e.Glob == other.Glob && e.Dir == other.Dir }
