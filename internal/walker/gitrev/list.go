package gitrev

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// The modes of tree entries that are not plain files.
const (
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// An entry is a file, link or submodule of a commit or of the index.
type entry struct {
	mode, id, name string
	// tag is the index's: H for a file that git compares with the work tree, S for one left out of a sparse checkout.
	tag string
}

// A listing holds a commit against the index and the work tree.
type listing struct {
	Repo
	commit    string
	committed map[string]entry
	index     map[string]entry
	changed   map[string]bool
}

func (r Repo) list(ctx context.Context, commit string) (*listing, error) {
	l := &listing{Repo: r, commit: commit, committed: map[string]entry{}, index: map[string]entry{}}
	tree, err := r.records(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, cureForPartial(commit))
	}
	for _, record := range tree {
		header, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(header)
		if len(fields) != 3 || !filepath.IsLocal(name) {
			return nil, fmt.Errorf("commit %s holds the invalid path %q", commit, name)
		}
		l.committed[name] = entry{mode: fields[0], id: fields[2], name: name}
	}
	index, err := r.records(ctx, "ls-files", "-z", "-v", "--stage")
	if err != nil {
		return nil, err
	}
	for _, record := range index {
		header, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(header)
		l.index[name] = entry{tag: fields[0], mode: fields[1], id: fields[2], name: name}
	}
	changed, err := r.records(ctx, "diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules", commit, "--")
	l.changed = setOf(changed)
	return l, err
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[strings.TrimSuffix(name, "/")] = true
	}
	return set
}

// cureForPartial names a command that makes a partial clone fetch, in one go, all that differs from the work tree.
func cureForPartial(commit string) string {
	return "if the clone is partial, fetch what it lacks with: git diff --shortstat " + commit
}

func (r Repo) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(r.Top, name))
	return err == nil
}

// add puts the files of a repository's commit in the directory dir, those of its checked-out submodules included.
func (c *Commit) add(ctx context.Context, r Repo, commit, dir string) error {
	l, err := r.list(ctx, commit)
	if err != nil {
		return err
	}
	isLeftOut, err := l.sparse(ctx)
	if err != nil {
		return err
	}
	s, err := newStore(ctx, l)
	if err != nil {
		return err
	}
	c.stores = append(c.stores, s)
	for _, e := range l.committed {
		name := path.Join(dir, e.name)
		switch {
		case isLeftOut(e):
		case e.mode == modeSubmodule:
			c.addSubmodule(ctx, l, e, name)
		default:
			f := &file{store: s, name: e.name, id: e.id, link: e.mode == modeLink}
			f.unchanged = l.index[e.name].tag == "H" && !l.changed[e.name]
			f.content = sync.OnceValues(func() (blob, error) {
				content, err := s.read(f)
				c.fail(err)
				return content, err
			})
			c.files[name] = f
			c.addToParents(name)
		}
	}
	return nil
}

func (c *Commit) addToParents(name string) {
	dir := path.Dir(name)
	if c.children[dir] == nil {
		c.children[dir] = map[string]bool{}
		c.addToParents(dir)
	}
	c.children[dir][path.Base(name)] = true
}

// addSubmodule adds an empty directory for a submodule that is not checked out, as the work tree's side has.
func (c *Commit) addSubmodule(ctx context.Context, l *listing, e entry, name string) {
	home := l.checkoutOf(ctx, e)
	c.children[name] = map[string]bool{}
	c.addToParents(name)
	if home != "" && c.add(ctx, Repo{filepath.Join(l.Top, home)}, e.id, name) != nil {
		c.missing[name] = fmt.Errorf("submodule %s lacks commit %s; fetch it with: git -C %[1]s fetch origin %[2]s", home, e.id)
	}
}

// checkoutOf returns where a submodule of the commit is checked out, or "". One that has moved keeps its name in
// .gitmodules, or else is known by having the commit.
func (l *listing) checkoutOf(ctx context.Context, submodule entry) string {
	if l.exists(submodule.name + "/.git") {
		return submodule.name
	}
	var earlier, later map[string]string
	home := ""
	for name, e := range l.index {
		if e.mode != modeSubmodule || l.committed[name].mode == modeSubmodule || !l.exists(name+"/.git") {
			continue
		}
		if earlier == nil {
			earlier = l.submoduleNames(ctx, "--blob", l.commit+":.gitmodules")
			later = l.submoduleNames(ctx, "--file", ".gitmodules")
		}
		if later[name] != "" && later[name] == earlier[submodule.name] {
			return name
		}
		if _, err := (Repo{filepath.Join(l.Top, name)}).commit(ctx, submodule.id); err == nil {
			home = max(home, name)
		}
	}
	return home
}

// submoduleNames returns the key that a .gitmodules has for each path.
func (r Repo) submoduleNames(ctx context.Context, from ...string) map[string]string {
	args := append(append([]string{"config", "-z"}, from...), "--get-regexp", `^submodule\..*\.path$`)
	records, _ := r.records(ctx, args...) // Without the file, no submodule has a name.
	names := map[string]string{}
	for _, record := range records {
		key, dir, _ := strings.Cut(record, "\n")
		names[dir] = key
	}
	return names
}

// ignoredNames returns the files that git ignores. A directory stands for all that is in it.
func (r Repo) ignoredNames(ctx context.Context) (map[string]bool, error) {
	names, err := r.records(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return setOf(names), err
}
