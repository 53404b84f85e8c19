// Package gitrev reads another revision of a git repository through the git program. It only reads: the work tree,
// the index and the refs stay as they are, and nothing is fetched.
package gitrev

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// Repo is a git work tree.
type Repo struct {
	// Top is its top directory: absolute, with links resolved.
	Top string
}

// Open finds the work tree that holds dir.
func Open(ctx context.Context, dir string) (Repo, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return Repo{}, errors.New("git is not on PATH")
	}
	top, err := Repo{dir}.line(ctx, "rev-parse", "--show-toplevel")
	if err == nil {
		top, err = filepath.EvalSymlinks(filepath.FromSlash(top))
	}
	if err != nil {
		return Repo{}, fmt.Errorf("find the git repository of %s: %w", dir, err)
	}
	return Repo{top}, nil
}

// MergeBase returns the commit at which HEAD left ref, which is what a pull request is compared with. An error names
// the git command that cures it.
func (r Repo) MergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := r.commit(ctx, ref)
	if err != nil && ref == "HEAD" {
		// Before the first commit all is new. Standard input is empty, so this is the empty tree.
		return r.line(ctx, "hash-object", "-t", "tree", "--stdin")
	}
	if err != nil {
		return "", fmt.Errorf("this clone has no commit %q; %s", ref, r.cureForMissing(ctx, ref))
	}
	head, err := r.commit(ctx, "HEAD")
	if err != nil {
		return "", errors.New("HEAD has no commit yet; make one with: git commit")
	}
	base, err := r.line(ctx, "merge-base", commit, head)
	switch {
	case err == nil:
		return base, nil
	case r.shallow(ctx):
		return "", fmt.Errorf("this clone is too shallow to hold the merge base of %q and HEAD; deepen it with: git fetch --unshallow", ref)
	default:
		return "", fmt.Errorf("%q and HEAD have no history in common", ref)
	}
}

func (r Repo) commit(ctx context.Context, ref string) (string, error) {
	if strings.HasPrefix(ref, "-") {
		return "", errors.New("not a revision")
	}
	return r.line(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
}

func (r Repo) shallow(ctx context.Context) bool {
	answer, err := r.line(ctx, "rev-parse", "--is-shallow-repository")
	return err == nil && answer == "true"
}

func (r Repo) cureForMissing(ctx context.Context, ref string) string {
	fetch, shallow := "git fetch", r.shallow(ctx)
	if shallow {
		fetch += " --unshallow"
	}
	name := ref
	if i := strings.IndexAny(ref, "~^"); i > 0 {
		name = ref[:i]
	}
	if _, err := r.commit(ctx, name); err == nil {
		if shallow {
			return "it is shallow, so deepen it with: " + fetch
		}
		return "see how far the history goes with: git log --oneline " + name
	}
	list, _ := r.line(ctx, "remote") // Without remotes, the usual name is still the best advice.
	remotes := strings.Fields(list)
	remote := "origin"
	if len(remotes) > 0 && !slices.Contains(remotes, remote) {
		remote = remotes[0]
	}
	prefix, branch, _ := strings.Cut(strings.TrimPrefix(name, "refs/remotes/"), "/")
	switch {
	case branch != "" && (prefix == remote || slices.Contains(remotes, prefix)):
		return fmt.Sprintf("fetch it with: %s %s %s:refs/remotes/%[2]s/%[3]s", fetch, prefix, branch)
	case len(name) >= 40 && strings.Trim(name, "0123456789abcdef") == "":
		return fmt.Sprintf("fetch it with: %s %s %s", fetch, remote, name)
	}
	cure := fmt.Sprintf("fetch it with: %s %s %s:%[3]s", fetch, remote, name)
	if _, err := r.commit(ctx, remote+"/"+name); err == nil {
		cure = fmt.Sprintf("name %s/%s instead, or %s", remote, name, cure)
	}
	return cure
}

func (r Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"-c", "core.fsmonitor=false"}, args)...)
	cmd.Dir = r.Top
	// A git hook inherits these, and they would make every directory look like the hook's own repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	// A partial clone would fetch what it lacks. Versions of git too old for the second setting obey the third.
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "LC_ALL=C")
	return cmd
}

func (r Repo) output(ctx context.Context, args ...string) (string, error) {
	return outputOf(r.command(ctx, args...), args[0])
}

func outputOf(cmd *exec.Cmd, subcommand string) (string, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(string(bytes.TrimPrefix(bytes.TrimSpace(exit.Stderr), []byte("fatal: "))))
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w", subcommand, err)
	}
	return string(out), nil
}

func (r Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.output(ctx, args...)
	return strings.TrimRight(out, "\r\n"), err
}

// records runs a command that was given -z.
func (r Repo) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.output(ctx, args...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

// Ignored reports whether git ignores the file at an absolute path.
func (r Repo) Ignored(ctx context.Context, path string) bool {
	_, err := r.output(ctx, "check-ignore", "--quiet", "--", path)
	return err == nil
}

// Tracked reports whether the index holds the file at an absolute path, or anything below it.
func (r Repo) Tracked(ctx context.Context, path string) bool {
	files, err := r.records(ctx, "--literal-pathspecs", "ls-files", "-z", "--", path)
	return err == nil && len(files) > 0
}

// Untracked returns the absolute paths of the files that git neither tracks nor ignores.
func (r Repo) Untracked(ctx context.Context) ([]string, error) {
	cmd := r.command(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	// In a hook, the index that is about to be committed may be a temporary one.
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
	}
	out, err := outputOf(cmd, "ls-files")
	var paths []string
	for name := range strings.FieldsFuncSeq(out, func(c rune) bool { return c == 0 }) {
		paths = append(paths, filepath.Join(r.Top, name))
	}
	return paths, err
}

// Contains reports whether a real path lies in the work tree.
func (r Repo) Contains(path string) bool { return dirs.Contains(r.Top, path) }
