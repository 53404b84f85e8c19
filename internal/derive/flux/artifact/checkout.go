package artifact

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// A checkout is a directory that files come from: this repository, a stand-in, or what was fetched.
type checkout struct {
	tree *source.Tree
	top  string
	// content is nil for this repository.
	content *remote.Content
	// ignored holds the real paths that git ignores, and leftOut the names that a sparse checkout lacks, by real directory.
	ignored map[string]bool
	leftOut map[string]map[string]bool
	// isGit says that Flux gets it from git, which keeps no empty directory.
	isGit         bool
	hasSubmodules bool
}

func (c *checkout) isElsewhere() bool { return c.content != nil && c.content.IsElsewhere }

// repository returns the files of this repository that a commit would have, from a real directory down.
func (s *Sources) repository(ctx context.Context, top string, isGit bool) *layout {
	return s.layout(idOf(fmt.Sprintf("%p", s.Tree), top, isGit), func() *layout {
		workTree, isInGit := source.WorkTree(top)
		c := &checkout{tree: s.Tree, top: top, isGit: isGit && isInGit, leftOut: s.git().LeftOutBelow(ctx, top), ignored: s.git().IgnoredBelow(ctx, top)}
		return c.layout(gitrev.Submodules(s.Tree, workTree))
	})
}

// remote returns the files of a stand-in, or those that were fetched.
func (s *Sources) remote(ctx context.Context, content *remote.Content) *layout {
	isChart := content.Request.Kind != remote.Git &&
		(content.Tree.IsFile(content.Path) || content.Tree.IsFile(filepath.Join(content.Path, helm.ChartFile)))
	if content.IsOwn && !isChart {
		return s.repository(ctx, content.Path, content.Request.Kind == remote.Git)
	}
	return s.layout(idOf(content.Request, content.Path), func() *layout {
		c := &checkout{tree: content.Tree, top: content.Path, content: content}
		if isChart {
			return &layout{dir: c.top, checkouts: []*checkout{c}, isChart: true}
		}
		if !content.IsFetched {
			c.leftOut = s.git().LeftOutBelow(ctx, c.top)
		}
		return c.layout(gitrev.Submodules(c.tree, c.top))
	})
}

func (c *checkout) layout(submodules map[string]int) *layout {
	c.hasSubmodules = len(submodules) > 0
	top := c.directory(c.top, submodules)
	top.absence = isPresent
	return &layout{top: top, dir: c.top, checkouts: []*checkout{c}}
}

// name returns what a real path is called in a message.
func (c *checkout) name(resolved string) string {
	name, _ := filepath.Rel(c.top, resolved) // Both are absolute.
	return filepath.ToSlash(name)
}

// directory returns the node of a real directory. Submodules holds the real paths of those that are declared above it.
func (c *checkout) directory(dir string, submodules map[string]int) *node {
	n := &node{originals: []original{{c, dir}}, absence: isPresent}
	n.children = sync.OnceValues(func() (map[string]*node, error) { return c.list(dir, submodules) })
	if c.isGit {
		n.absence = sync.OnceValue(func() *absence { return c.absenceOfDirectory(n) })
	}
	return n
}

func (c *checkout) absenceOfDirectory(n *node) *absence {
	children, err := n.children()
	for _, child := range children {
		if !child.isDir() && (child.absence() == nil || child.absence().isLink) {
			return nil
		}
	}
	if err != nil {
		return nil // Whoever reads the directory meets the error.
	}
	return n.absenceOfAll(&absence{name: c.name(n.originals[0].path), predicate: "holds no file that git keeps"})
}

func (c *checkout) list(dir string, submodules map[string]int) (map[string]*node, error) {
	entries, err := c.tree.ReadDir(dir)
	if dir != c.top && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == gitrev.SubmodulesFile }) {
		submodules = maps.Clone(submodules)
		maps.Copy(submodules, gitrev.Submodules(c.tree, dir))
	}
	children := make(map[string]*node, len(entries))
	for name := range c.leftOut[dir] {
		children[name] = c.leftOutNode(filepath.Join(dir, name))
	}
	for _, entry := range entries {
		if !strings.EqualFold(entry.Name(), ".git") {
			children[entry.Name()] = c.node(filepath.Join(dir, entry.Name()), entry.Type(), submodules)
		}
	}
	return children, err
}

func (c *checkout) node(resolved string, mode fs.FileMode, submodules map[string]int) *node {
	n := &node{originals: []original{{c, resolved}}, absence: isPresent}
	switch {
	case c.ignored[resolved] && !c.tree.IsCommitted(resolved):
		n.absence = always(&absence{name: c.name(resolved), predicate: "is ignored by git"})
	case mode&fs.ModeSymlink != 0:
		n.absence = always(&absence{name: c.name(resolved), predicate: "is a symbolic link, which Flux leaves out", isLink: true})
	case mode.IsDir() && submodules[resolved] > 0:
		return c.submodule(resolved, submodules)
	case mode.IsDir():
		return c.directory(resolved, submodules)
	}
	return n
}

func (c *checkout) submodule(dir string, submodules map[string]int) *node {
	n := c.directory(dir, submodules)
	// .gitmodules may still name what has become a plain directory.
	workTree, found := source.WorkTree(dir)
	n.isSubmodule = found && workTree == dir
	if children, err := n.children(); len(children) > 0 || err != nil {
		return n
	}
	n.isSubmodule = true
	n.absence = always(&absence{
		name: c.name(dir), predicate: "is a submodule that is not checked out; run git submodule update --init --recursive",
		isUnseen: true, hidesManifests: true,
	})
	if c.content != nil && c.content.IsFetched {
		n.absence = always(notRecursedInto(c.name(dir)))
	}
	return n
}

func notRecursedInto(name string) *absence {
	return &absence{name: name, predicate: "is a submodule, which Flux leaves empty unless its GitRepository sets recurseSubmodules"}
}

// withoutSubmodules returns the tree that a clone has by default.
func withoutSubmodules(top *node) *node {
	return top.without(".", func(name string, n *node) *absence {
		if !n.isSubmodule {
			return nil
		}
		if own := n.absence(); own != nil && own.isUnseen {
			return own.unneeded()
		}
		return notRecursedInto(name)
	})
}

func (c *checkout) leftOutNode(resolved string) *node {
	n := &node{originals: []original{{c, resolved}}, absence: always(&absence{
		name: c.name(resolved), predicate: "is left out by a sparse checkout; run git sparse-checkout disable",
		isUnseen: true, hidesManifests: slices.Contains([]string{".yaml", ".yml", ".tpl", ".tgz"}, path.Ext(resolved)),
	})}
	if names := c.leftOut[resolved]; names != nil {
		n.children = sync.OnceValues(func() (map[string]*node, error) {
			children := make(map[string]*node, len(names))
			for name := range names {
				children[name] = c.leftOutNode(filepath.Join(resolved, name))
			}
			return children, nil
		})
	}
	return n
}
