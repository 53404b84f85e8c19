package servers

import (
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/manifest-audit/audit/test/testenv"
)

// Git serves repositories through `git http-backend`.
type Git struct {
	*Server

	tb            testing.TB
	program, root string

	mu       sync.Mutex
	login    login
	onlyTips bool
}

// NewGit starts a server with no repositories.
func NewGit(tb testing.TB, scheme Scheme) *Git {
	tb.Helper()
	g := &Git{tb: tb, program: testenv.Tool(tb, "git"), root: tb.TempDir()}
	g.Server = Start(tb, scheme, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { g.answer(r).ServeHTTP(w, r) }))
	return g
}

func (g *Git) answer(r *http.Request) http.Handler {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.login.admits(r) {
		return Status(http.StatusUnauthorized, "WWW-Authenticate", `Basic realm="git"`)
	}
	if g.onlyTips {
		r.Header.Del("Git-Protocol")
	}
	// A repository answers with and without .git, as on a forge.
	r.URL.Path = strings.Replace(r.URL.Path, ".git/", "/", 1)
	return &cgi.Handler{
		Path: g.program, Args: []string{"http-backend"},
		Env:    append(plainGit(), "GIT_PROJECT_ROOT="+g.root, "GIT_HTTP_EXPORT_ALL=1"),
		Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
	}
}

// plainGit is an environment in which git reads no configuration, and the same steps make the same commits.
func plainGit() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_COMMITTER_DATE=946684800 +0000",
	}
}

// RequireLogin answers 401 from now on, except to that user and password.
func (g *Git) RequireLogin(user, password string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.login = login{user, password}
}

// ServeOnlyTips speaks the first protocol from now on, in which a client can ask only for what a ref points at.
func (g *Git) ServeOnlyTips() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.onlyTips = true
}

// Repository is a bare repository of a Git server. Its HEAD is the branch main.
type Repository struct {
	// URL has no .git at its end. Dir is where the repository lies.
	URL, Dir string

	server *Git
}

// Repository makes an empty repository at a path such as team/shop. The options are those of `git init`.
func (g *Git) Repository(path string, options ...string) *Repository {
	g.tb.Helper()
	r := &Repository{URL: g.URL + "/" + path, Dir: filepath.Join(g.root, path), server: g}
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		g.tb.Fatal(err)
	}
	r.Git("", append([]string{"init", "--bare", "--template=", "--initial-branch=main"}, options...)...)
	return r
}

// Git runs git in the repository with that standard input, and returns what it prints.
func (r *Repository) Git(input string, args ...string) string {
	tb := r.server.tb
	tb.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(tb.Context(), r.server.program, args...)
	cmd.Env = append(plainGit(), "GIT_DIR="+r.Dir)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("git %s: %v\n%s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Submodule is the place of another repository's commit in a tree. Its URL belongs in a file .gitmodules.
type Submodule struct{ Path, Commit string }

// Commit adds a commit with just these files to a branch, and returns its id.
func (r *Repository) Commit(branch string, files map[string]string, submodules ...Submodule) string {
	r.server.tb.Helper()
	var entries []Entry
	for _, path := range slices.Sorted(maps.Keys(files)) {
		entries = append(entries, Entry{Name: path, Text: files[path]})
	}
	return r.CommitEntries("refs/heads/"+branch, entries, submodules...)
}

// CommitEntries is Commit for the full name of a ref, and for entries that may be links.
func (r *Repository) CommitEntries(ref string, entries []Entry, submodules ...Submodule) string {
	r.server.tb.Helper()
	// https://git-scm.com/docs/git-fast-import#_commit
	script := fmt.Appendf(nil, "commit %s\nmark :1\ncommitter Test <test@example.com> 946684800 +0000\ndata 0\n", ref)
	if parent := r.Git("", "for-each-ref", "--format=%(objectname)", ref); parent != "" {
		script = fmt.Appendf(script, "from %s\ndeleteall\n", parent)
	}
	for _, entry := range entries {
		mode, text := "100644", entry.Text
		if entry.Link != "" {
			mode, text = "120000", entry.Link
		}
		script = fmt.Appendf(script, "M %s inline %q\ndata %d\n%s\n", mode, entry.Name, len(text), text)
	}
	for _, submodule := range submodules {
		script = fmt.Appendf(script, "M 160000 %s %q\n", submodule.Commit, submodule.Path)
	}
	return r.Git(string(script)+"\nget-mark :1\n", "fast-import", "--quiet")
}

// Tag makes or moves a lightweight tag.
func (r *Repository) Tag(name, commit string) {
	r.server.tb.Helper()
	r.Git("", "tag", "--force", name, commit)
}

// AnnotatedTag makes or moves a tag that is an object of its own.
func (r *Repository) AnnotatedTag(name, commit string) {
	r.server.tb.Helper()
	r.Git("", "tag", "--force", "--message", name, name, commit)
}
