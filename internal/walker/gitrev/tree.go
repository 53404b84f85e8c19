package gitrev

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The modes of tree entries that are not plain files.
const (
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// entry is a file, link or submodule of a commit.
type entry struct {
	repo             Repo
	commit, mode, id string
	// path is where it would be in the work tree.
	path string
	// same says that the work tree has the same content there, which is faster to read than a loose object and has
	// been through filters such as git-crypt's.
	same bool
	// missing is why a submodule's files are not listed.
	missing error
}

// list returns all that a commit holds, the files of checked-out submodules included, sorted by path.
func (r Repo) list(ctx context.Context, commit string) ([]entry, error) {
	tree, err := r.records(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, cureForPartial(commit))
	}
	changed, err := r.records(ctx, "diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules", commit, "--")
	if err != nil {
		return nil, err
	}
	index, err := r.records(ctx, "ls-files", "-z", "-v")
	if err != nil {
		return nil, err
	}
	// Only a file tagged H is compared with the work tree. Those tagged S are left out of a sparse checkout.
	tags := make(map[string]byte, len(index))
	for _, record := range index {
		tags[record[2:]] = record[0]
	}
	for _, name := range changed {
		if tags[name] == 'H' {
			delete(tags, name)
		}
	}
	entries := make([]entry, 0, len(tree))
	for _, record := range tree {
		header, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(header)
		if len(fields) != 3 || !filepath.IsLocal(name) {
			return nil, fmt.Errorf("commit %s holds the invalid path %q", commit, name)
		}
		e := entry{repo: r, commit: commit, mode: fields[0], id: fields[2], path: filepath.Join(r.Top, name), same: tags[name] == 'H'}
		switch {
		case tags[name] == 'S' && !exists(e.path):
		case e.mode != modeSubmodule:
			entries = append(entries, e)
		case exists(filepath.Join(e.path, ".git")):
			files, err := Repo{e.path}.list(ctx, e.id)
			if err != nil {
				e.missing = fmt.Errorf("submodule %s lacks commit %s; fetch it with: git -C %[1]s fetch origin %[2]s", name, e.id)
				files = []entry{e}
			}
			entries = append(entries, files...)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	return entries, nil
}

// cureForPartial names a command that makes a partial clone fetch, in one go, all that differs from the work tree.
func cureForPartial(commit string) string {
	return "if the clone is partial, fetch what it lacks with: git diff --shortstat " + commit
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// read gives use the content of each entry as it was committed. Unlike git archive it heeds no export-ignore and no
// export-subst, which would make the base differ from a checkout of it.
func (r Repo) read(ctx context.Context, entries []entry, use func(entry, io.Reader) error) error {
	var ids strings.Builder
	for _, e := range entries {
		ids.WriteString(e.id + "\n")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := r.command(ctx, "cat-file", "--batch", "--buffer")
	cmd.Stdin = strings.NewReader(ids.String())
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("git cat-file: %w", err)
	}
	defer func() {
		cancel()
		_ = cmd.Wait() // Each object is checked as it is read.
	}()
	out := bufio.NewReaderSize(pipe, 64<<10)
	for _, e := range entries {
		header, _ := out.ReadString('\n')
		size, err := strconv.ParseInt(strings.TrimSpace(strings.TrimPrefix(header, e.id+" blob")), 10, 64)
		if err != nil {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("this clone lacks the base's copy of %s; %s", e.path, cureForPartial(e.commit)))
		}
		content := &io.LimitedReader{R: out, N: size}
		if err := use(e, content); err != nil {
			return err
		}
		if _, err := out.Discard(int(content.N) + len("\n")); err != nil {
			return fmt.Errorf("git cat-file: read %s: %w", e.path, err)
		}
	}
	return nil
}
