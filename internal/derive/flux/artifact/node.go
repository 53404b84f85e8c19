package artifact

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// A node is a file or directory of a source, or one that the source would have but for some cause.
type node struct {
	// originals are where it is written, and the first gives its name. A directory that only a copy made has none.
	originals []original
	// merged is the text of a file that is made of several.
	merged []byte
	// children is nil unless this is a directory.
	children func() (map[string]*node, error)
	// absence returns nil if the source has it. A directory that is absent has no child that is present.
	absence     func() *absence
	isSubmodule bool
}

// An original is a real path in a checkout.
type original struct {
	*checkout
	path string
}

// An absence is why a source lacks what its repository has.
type absence struct {
	// name is the path that is missing, and predicate completes a sentence about it.
	name, predicate string
	// isUnseen says that Flux has it, and only this checkout does not. hidesManifests adds that it may be deployed.
	isUnseen, hidesManifests bool
	isLink                   bool
}

func (a *absence) sentence() string { return a.name + " " + a.predicate }

// unneeded returns the absence of what is out of sight, and is likely not to be in the source either.
func (a *absence) unneeded() *absence {
	return &absence{name: a.name, predicate: a.predicate, isUnseen: true}
}

func always(cause *absence) func() *absence { return func() *absence { return cause } }

func isPresent() *absence { return nil }

// clean returns the name in a source of a path in a Flux object, which cannot leave the source.
func clean(name string) string { return cmp.Or(path.Clean("/" + name)[1:], ".") }

func (n *node) isDir() bool { return n.children != nil }

// entries returns nothing for a file, or a directory that cannot be listed.
func (n *node) entries() map[string]*node {
	if !n.isDir() {
		return nil
	}
	children, _ := n.children() // Whoever reads the directory meets the error.
	return children
}

// names returns those of the entries, in order.
func (n *node) names() []string { return slices.Sorted(maps.Keys(n.entries())) }

// find goes down a clean name as far as there are nodes, and returns the rest of the way.
func (n *node) find(name string) (deepest *node, rest string) {
	for name != "" && name != "." {
		first, below, _ := strings.Cut(name, "/")
		child := n.entries()[first]
		if child == nil {
			return n, name
		}
		n, name = child, below
	}
	return n, ""
}

// get returns nil unless the source has something of that name.
func (n *node) get(name string) *node {
	if found, rest := n.find(name); rest == "" && found.absence() == nil {
		return found
	}
	return nil
}

// mayExist reports whether Flux has the node, be it out of sight.
func (n *node) mayExist() bool {
	cause := n.absence()
	return cause == nil || cause.isUnseen
}

// withChildren returns a copy of a directory in which each child is replaced.
func (n *node) withChildren(replace func(name string, child *node) *node) *node {
	dir := *n
	dir.children = sync.OnceValues(func() (map[string]*node, error) {
		children, err := n.children()
		replaced := make(map[string]*node, len(children))
		for name, child := range children {
			replaced[name] = replace(name, child)
		}
		return replaced, err
	})
	return &dir
}

// without returns a tree that lacks each entry for which the test gives a cause, and all that is below it. Name is the
// path of the top.
func (n *node) without(name string, test func(name string, n *node) *absence) *node {
	if !n.isDir() {
		return n
	}
	return n.withChildren(func(base string, child *node) *node {
		name := path.Join(name, base)
		if cause := test(name, child); cause != nil {
			return &node{originals: child.originals, absence: always(cause), isSubmodule: child.isSubmodule}
		}
		return child.without(name, test)
	})
}

// absenceOfAll returns nil if a directory has any entry. Otherwise it is that of one which is out of sight, or the cause.
func (n *node) absenceOfAll(cause *absence) *absence {
	// A file decides it without another listing.
	for _, child := range n.entries() {
		if !child.isDir() && child.absence() == nil {
			return nil
		}
	}
	for _, name := range n.names() {
		switch own := n.entries()[name].absence(); {
		case own == nil:
			return nil
		case own.isUnseen && !cause.isUnseen:
			cause = own
		}
	}
	return cause
}

// directoryOf returns a directory that is written nowhere.
func directoryOf(children map[string]*node) *node {
	return &node{children: func() (map[string]*node, error) { return children, nil }, absence: isPresent}
}

// at returns a tree that holds n under a clean name.
func (n *node) at(name string) *node {
	for ; name != "."; name = path.Dir(name) {
		n = directoryOf(map[string]*node{path.Base(name): n})
	}
	return n
}

// union lays trees over each other. A later file replaces an earlier one.
func union(layers ...*node) *node {
	if len(layers) == 1 {
		return layers[0]
	}
	last := layers[len(layers)-1]
	if existing := slices.DeleteFunc(slices.Clone(layers), func(n *node) bool { return !n.isDir() && !n.mayExist() }); len(existing) > 0 {
		last = existing[len(existing)-1]
	}
	if !last.isDir() {
		return last
	}
	dirs := slices.DeleteFunc(slices.Clone(layers), func(n *node) bool { return !n.isDir() })
	united := &node{children: sync.OnceValues(func() (map[string]*node, error) { return childrenOfAll(dirs) })}
	for _, dir := range slices.Backward(dirs) {
		united.originals = append(united.originals, dir.originals...)
	}
	united.absence = sync.OnceValue(func() *absence {
		if slices.ContainsFunc(dirs, func(dir *node) bool { return dir.absence() == nil }) {
			return nil
		}
		return united.absenceOfAll(last.absence())
	})
	return united
}

func childrenOfAll(dirs []*node) (map[string]*node, error) {
	layers := map[string][]*node{}
	for _, dir := range dirs {
		children, err := dir.children()
		if err != nil {
			return nil, err
		}
		for name, child := range children {
			layers[name] = append(layers[name], child)
		}
	}
	united := make(map[string]*node, len(layers))
	for name := range layers {
		united[name] = union(layers[name]...)
	}
	return united, nil
}
