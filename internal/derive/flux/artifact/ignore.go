package artifact

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/manifest-audit/audit/internal/manifest/shorten"
	"github.com/manifest-audit/audit/internal/walker/source"
)

const maxIgnoreFileSize = 1 << 20

// A pattern is one line of the kind that .gitignore has.
type pattern struct {
	gitignore.Pattern
	// label names it in a sentence.
	label string
}

// readPatterns returns those of a text that applies below a directory. Home says where the text is.
func readPatterns(text string, dir []string, home string) []pattern {
	const maxQuoted = 80
	var patterns []pattern
	for line := range strings.Lines(text) {
		for _, p := range sourceignore.ReadPatterns(strings.NewReader(line), dir) {
			patterns = append(patterns, pattern{p, fmt.Sprintf("the pattern %q of %s", shorten.To(strings.TrimSpace(line), maxQuoted), home)})
		}
	}
	return patterns
}

func builtInPatterns(home string, lists ...string) []pattern {
	return readPatterns(strings.ReplaceAll(strings.Join(lists, ","), ",", "\n"), nil, home)
}

// An ignorer leaves files out of an artifact.
// https://github.com/fluxcd/pkg/blob/e2cfd1a2d181/artifact/storage/archive.go
type ignorer struct {
	// ofSpec beat those of any file, which beat ofGit.
	ofSpec, ofGit []pattern
	// defaults count only if hasPatterns says no. That may search the whole source, so it is asked last.
	defaults    []pattern
	hasPatterns func() bool
	// readsFileIn reports whether the .sourceignore of a directory counts.
	readsFileIn func(dir []string) bool
}

func newIgnorer() *ignorer {
	return &ignorer{
		ofGit:       builtInPatterns("source-controller", sourceignore.ExcludeVCS),
		defaults:    builtInPatterns("source-controller's defaults", sourceignore.ExcludeExt, sourceignore.ExcludeCI, sourceignore.ExcludeExtra),
		hasPatterns: func() bool { return false },
		readsFileIn: func([]string) bool { return false },
	}
}

// withoutIgnored applies each .sourceignore and the source's spec.ignore. A bucket has only the file at its top, and no
// patterns that are built in.
func withoutIgnored(top *node, ignore string, isBucket bool) *node {
	g := &ignorer{}
	if !isBucket {
		g = newIgnorer()
	}
	g.ofSpec = readPatterns(ignore, nil, "the source's spec.ignore")
	g.readsFileIn = func(dir []string) bool { return !isBucket || len(dir) == 0 }
	g.hasPatterns = sync.OnceValue(func() bool { return len(g.ofSpec) > 0 || hasPatternsBelow(top) })
	return g.apply(top, nil, g.ofGit)
}

// withoutDefaults applies only the patterns that are built in.
func withoutDefaults(top *node) *node {
	g := newIgnorer()
	return g.apply(top, nil, g.ofGit)
}

// hasPatternsBelow searches level by level, since the file is most often near the top.
func hasPatternsBelow(top *node) bool {
	for queue := []*node{top}; len(queue) > 0; queue = queue[1:] {
		if patterns, _ := patternsIn(queue[0], nil); len(patterns) > 0 { // Whoever reads the directory meets the error.
			return true
		}
		for _, child := range queue[0].entries() {
			if child.isDir() {
				queue = append(queue, child)
			}
		}
	}
	return false
}

// patternsIn returns those of a directory's own .sourceignore. The controller reads it even through a link.
func patternsIn(dir *node, steps []string) ([]pattern, error) {
	file := dir.entries()[sourceignore.IgnoreFile]
	if file == nil || file.isDir() || file.absence() != nil && !file.absence().isLink {
		return nil, nil
	}
	name := path.Join(path.Join(steps...), sourceignore.IgnoreFile)
	text, err := file.read(maxIgnoreFileSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %s", name, source.Explain(err))
	}
	return readPatterns(string(text), steps, name), nil
}

// apply returns a directory less what is ignored in it. Inherited are the patterns of those above.
func (g *ignorer) apply(dir *node, steps []string, inherited []pattern) *node {
	filtered := *dir
	filtered.children = sync.OnceValues(func() (map[string]*node, error) {
		patterns := inherited
		if g.readsFileIn(steps) {
			own, err := patternsIn(dir, steps)
			if err != nil {
				return nil, err
			}
			patterns = append(slices.Clip(patterns), own...)
		}
		return dir.withChildren(func(name string, child *node) *node {
			return g.filter(child, append(slices.Clip(steps), name), patterns)
		}).children()
	})
	return &filtered
}

// filter tests an entry by itself, so unlike in git a pattern can bring back a file whose directory is ignored.
func (g *ignorer) filter(n *node, steps []string, patterns []pattern) *node {
	filtered := new(*n)
	if n.isDir() {
		filtered = g.apply(n, steps, patterns)
	}
	filtered.absence = sync.OnceValue(func() *absence {
		hider := g.hider(steps, n.isDir(), patterns)
		if hider == nil || !n.mayExist() {
			return n.absence()
		}
		// A pattern may bring back any file of a submodule that is not checked out.
		if own := n.absence(); own != nil && n.isSubmodule {
			return own.unneeded()
		}
		return filtered.absenceOfAll(&absence{name: path.Join(steps...), predicate: "is hidden by " + hider.label})
	})
	return filtered
}

// hider returns the pattern that leaves an entry out, or nil.
func (g *ignorer) hider(steps []string, isDir bool, patterns []pattern) *pattern {
	for _, list := range [][]pattern{g.ofSpec, patterns} {
		for i, p := range slices.Backward(list) {
			switch p.Match(steps, isDir) {
			case gitignore.Exclude:
				return &list[i]
			case gitignore.Include:
				return nil
			}
		}
	}
	i := slices.IndexFunc(g.defaults, func(p pattern) bool { return p.Match(steps, isDir) == gitignore.Exclude })
	if i < 0 || g.hasPatterns() {
		return nil
	}
	return &g.defaults[i]
}
