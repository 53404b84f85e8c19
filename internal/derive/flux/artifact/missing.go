package artifact

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// NotFound is the obstacle of a path of Tree that does not exist, or is a file where a directory is wanted. At names it,
// and what says what it was to be, such as "path" or "values file". It is no mistake if only this checkout lacks it.
func (f *Files) NotFound(at manifest.Field, what, resolved string) *derive.Obstacle {
	name := f.nameOf(resolved)
	switch info, err := f.Tree.Stat(resolved); {
	case err == nil && info.IsDir():
		return notFound(at, what, "is a directory, not a file")
	case err == nil:
		return notFound(at, what, "is a file, not a directory")
	case source.IsRefused(err) || f.layout.isChart:
		return notFound(at, what, source.Explain(err))
	}
	if obstacle := f.layout.require(at, what, name); obstacle != nil {
		return obstacle
	}
	return notFound(at, what, "cannot be read")
}

func notFound(at manifest.Field, what, predicate string) *derive.Obstacle {
	return derive.Mistake(toolkit.RulePathNotFound, at, "the %s %q of %s %s", what, at.Text(), at.Object.Label(), predicate)
}

// Unseen returns the obstacle of an owner that needs paths of Tree, if one of them is missing only from this checkout.
func (f *Files) Unseen(at manifest.Field, paths ...string) *derive.Obstacle {
	if !f.layout.isPartial() {
		return nil
	}
	for _, resolved := range paths {
		deepest, _ := f.layout.top.find(f.nameOf(resolved))
		if cause := deepest.absence(); cause != nil && cause.isUnseen {
			return toolkit.NotFollowed(at, cause.sentence())
		}
	}
	return nil
}

// require returns nil if the source has a name.
func (l *layout) require(at manifest.Field, what, name string) *derive.Obstacle {
	deepest, rest := l.top.find(name)
	switch _, err := (nodeFS{l.top}).find(name); {
	case err == nil:
		return nil
	case !errors.Is(err, fs.ErrNotExist):
		return notFound(at, what, source.Explain(err))
	}
	switch cause := deepest.causeOfMissing(rest); {
	case cause == nil:
		return notFound(at, what, "is not in "+l.label()+hint(at.Text(), deepest, rest))
	case cause.isUnseen:
		return toolkit.NotFollowed(at, cause.sentence())
	default:
		return notFound(at, what, "is not in its source: "+cause.sentence())
	}
}

// label names the source in a sentence.
func (l *layout) label() string {
	if l.dir == "" {
		return "the generated artifact"
	}
	switch content := l.checkouts[0].content; {
	case !content.IsRemote():
		return "this repository"
	case content.IsFetched:
		return content.Request.String()
	default:
		return "the stand-in for " + remote.Printable(content.Request.URL)
	}
}

// hint suggests a path as it would be written, if the way on from a directory exists but for a slip in its first step.
func hint(written string, dir *node, rest string) string {
	return suggest.Path(written, rest, dir.names(), func(name string) bool { return dir.get(name) != nil })
}

// isPartial reports whether Flux may have files that the checkouts lack.
func (l *layout) isPartial() bool {
	return slices.ContainsFunc(l.checkouts, func(c *checkout) bool { return c.hasSubmodules || len(c.leftOut) > 0 })
}

// blindSpot returns a manifest that is out of sight in a directory which is read whole. Nothing would miss it.
func (l *layout) blindSpot(name string) *absence {
	if !l.isPartial() {
		return nil
	}
	if dir := l.top.get(name); dir != nil {
		return dir.blindSpot()
	}
	return nil
}

func (n *node) blindSpot() *absence {
	if cause := n.absence(); cause != nil && cause.hidesManifests {
		return cause
	}
	names := n.names()
	// A kustomization says what is read.
	if slices.ContainsFunc(names, func(name string) bool { return kustomize.IsFileName(name) && n.get(name) != nil }) {
		return nil
	}
	for _, name := range names {
		if cause := n.entries()[name].blindSpot(); cause != nil {
			return cause
		}
	}
	return nil
}
