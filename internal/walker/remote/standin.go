package remote

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// StandIn is a directory or file that takes the place of a remote, whatever version is asked of that.
type StandIn struct {
	URL string
	// Tree holds Path.
	Tree *source.Tree
	Path string
}

// findStandIn returns what the stand-in with the longest key has for a request, or nil. Of equal keys the first counts.
func findStandIn(standIns []StandIn, request Request) *Content {
	standIns = slices.Clone(standIns)
	slices.SortStableFunc(standIns, func(a, b StandIn) int {
		return cmp.Compare(len(Key(request.Kind, b.URL)), len(Key(request.Kind, a.URL)))
	})
	for _, s := range standIns {
		if rest, matches := s.match(request); matches {
			if content := s.open(request, rest); content != nil {
				return content
			}
		}
	}
	return nil
}

// match returns where, below the stand-in's path, a request would be found.
func (s StandIn) match(request Request) (rest string, matches bool) {
	own, asked := Key(request.Kind, s.URL), request.Key()
	switch {
	case own == asked && request.Kind == Chart:
		return request.Name, filepath.IsLocal(request.Name)
	case own == asked:
		return ".", true
	case request.Kind == OCI || request.Kind == File:
		asked, _, _ = strings.Cut(asked, "?")
		if own == asked {
			return ".", true
		}
		rest, matches = strings.CutPrefix(asked, own+"/")
		return rest, matches && filepath.IsLocal(rest)
	}
	return "", false
}

// bound returns the directory that nothing in the stand-in at the real path top may lead out of. A repository is its own
// bound. A chart may depend on its neighbours in the checkout that holds it.
func (s StandIn) bound(kind Kind, top string) string {
	switch checkout, found := source.WorkTree(top); {
	case kind == Git:
		return top
	case dirs.Contains(s.Tree.Root(), top):
		return s.Tree.Root()
	case found:
		return checkout
	case s.Tree.IsFile(top):
		return filepath.Dir(top)
	}
	return top
}

// open returns nil if the stand-in has nothing there that could be what is asked for.
func (s StandIn) open(request Request, rest string) *Content {
	top := s.Tree.RealPath(s.Path)
	tree := s.Tree.Confine(s.bound(request.Kind, top))
	content := &Content{Request: request, Path: tree.RealPath(filepath.Join(top, filepath.FromSlash(rest))), IsOwn: top == s.Tree.Root()}
	if !dirs.Contains(s.Tree.Root(), top) {
		label, _, _ := strings.Cut(Key(request.Kind, s.URL), "?")
		tree = tree.Labelled(top, path.Clean(label))
		content.IsElsewhere = true
	}
	content.Tree = tree
	// A chart may be stood in for by its archive.
	if request.Kind != Git && tree.IsFile(content.Path) || request.Kind != File && tree.IsDir(content.Path) {
		return content
	}
	return nil
}
