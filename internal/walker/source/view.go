package source

import "io/fs"

// View returns a tree of content alone, at the absolute path top. It is for files of other trees that were filtered or
// moved: name gives the report path of each real path.
func (t *Tree) View(top string, content FS, name func(resolved string) string) *Tree {
	viewed := &files{root: t.root, mountPoint: top, mounted: content, diskless: true, workingDir: t.workingDir}
	return &Tree{files: viewed, bounds: []string{top}, foreign: true, name: name}
}

// Absent is the error of an FS for a file that it leaves out on purpose.
type Absent struct {
	// Reason completes a sentence about the path.
	Reason string
}

func (a *Absent) Error() string { return a.Reason }

func (*Absent) Unwrap() error { return fs.ErrNotExist }

// Lstat describes the entry at a path that ReadDir gave, at less cost than Stat.
func (t *Tree) Lstat(resolved string) (fs.FileInfo, error) {
	if _, _, err := t.locate(resolved); err != nil {
		return nil, err
	}
	info, err := t.lstat(resolved)
	return info, Cause(err)
}

// LinkTarget returns what the link at a path that ReadDir gave says, or "".
func (t *Tree) LinkTarget(resolved string) string { return t.linkTarget(resolved) }

// IsUntracked reports whether a real path is among those of Options.Hide.
func (t *Tree) IsUntracked(resolved string) bool { return t.hidden[resolved] }

// IsCommitted reports whether a commit is mounted, and has a real path itself and not from the work tree.
func (t *Tree) IsCommitted(resolved string) bool {
	commit, isCommit := t.mounted.(interface{ Has(resolved string) bool })
	return isCommit && commit.Has(resolved)
}
