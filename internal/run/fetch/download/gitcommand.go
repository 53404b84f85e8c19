package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// git runs the git program for one request, in a temporary bare repository.
type git struct {
	*transfer
	// url is what git is given, and server what it connects to after the user's insteadOf.
	url    string
	server gitServer
	// dir is the repository. Its objectFormat must be that of the server's.
	dir, objectFormat string
	// settings are the values for -c.
	env, settings []string
}

func (t *transfer) newGit(url string) (*git, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("the git program is not installed; install it, or name a checkout with --source")
	}
	parent, err := t.cache.TempDir()
	if err != nil {
		return nil, err
	}
	if parent, err = filepath.Abs(parent); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "git")
	if err != nil {
		return nil, err
	}
	return &git{
		transfer: t, url: url, dir: dir, objectFormat: "sha1", env: gitEnvironment(),
		settings: []string{
			"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "credential.interactive=false",
			"gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false",
			// The pack is kept as it comes, so the size of the directory is that of the download.
			"fetch.unpackLimit=1",
		},
	}, nil
}

func (g *git) remove() { _ = os.RemoveAll(g.dir) } // What stays is swept by a later run.

// gitEnvironment keeps the user's configuration, and allows no connection yet.
func gitEnvironment() []string {
	// A git hook inherits these, and they would lead git to the hook's own repository.
	ofRepository := []string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_CONFIG",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
		"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE",
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(ofRepository, name)
	})
	return append(env,
		"GIT_ALLOW_PROTOCOL=none", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C",
		// An empty GIT_ASKPASS also turns off core.askPass and SSH_ASKPASS.
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
		// git holds some answers in memory whole, however long they are.
		fmt.Sprintf("GIT_ALLOC_LIMIT=%d", remote.MaxUnpacked),
	)
}

// init is an attempt that makes the repository anew.
func (g *git) init(ctx context.Context, alive func()) error {
	if err := os.RemoveAll(g.dir); err != nil {
		return err
	}
	err := g.run(ctx, alive, gitCall{args: []string{"init", "--quiet", "--bare", "--template=", "--object-format=" + g.objectFormat}, read: discard})
	if _, hasFailed := errors.AsType[*gitFailure](err); hasFailed {
		return fmt.Errorf("%w; check that git is 2.29 or later, and that git config --list works", err)
	}
	return err
}

// prepare finds where the URL leads, holds that against the rule on hosts, and only then lets git connect.
func (g *git) prepare(ctx context.Context) error {
	if strings.ContainsRune(g.url, 0) || g.url == "" || isOption(g.url) {
		return errGitURL
	}
	if err := g.attemptOnce(ctx, localHost, g.init); err != nil {
		return err
	}
	rewritten, err := g.output(ctx, "ls-remote", "--get-url", "--", g.url)
	if err != nil {
		return err
	}
	rewritten = strings.TrimSuffix(rewritten, "\n")
	if g.server, err = parseGitURL(rewritten); err == nil {
		err = g.hosts.Check(ctx, g.server.host, g.server.port)
	}
	switch {
	case err != nil && rewritten != g.url:
		return fmt.Errorf("after git's insteadOf, %w", err)
	case err != nil:
		return err
	case g.server.isExposed() && g.server.hasUser:
		return fmt.Errorf("credentials would go to %s over http; use https", g.server.host)
	}
	g.allowServer()
	if g.server.scheme == "ssh" {
		g.useBatchMode(ctx)
	} else {
		g.useCertificateFile(ctx, rewritten)
	}
	return nil
}

func (g *git) allowServer() {
	protocols := g.server.scheme
	if protocols == "http" {
		protocols = "http:https"
	}
	g.env = append(g.env, "GIT_ALLOW_PROTOCOL="+protocols)
	if g.hosts.IsRestricted() {
		g.settings = append(g.settings, "http.followRedirects=false")
	}
	if g.server.isExposed() {
		g.settings = append(g.settings, "credential.helper=", "http.extraHeader=")
	}
}

// useCertificateFile passes on SSL_CERT_FILE, which git does not read, unless git has a setting of its own.
func (g *git) useCertificateFile(ctx context.Context, url string) {
	file := os.Getenv("SSL_CERT_FILE")
	if file == "" || os.Getenv("GIT_SSL_CAINFO") != "" {
		return
	}
	configured, _ := g.output(ctx, "config", "--type=path", "--get-urlmatch", "http.sslCAInfo", url) // It fails if there is none.
	g.env = append(g.env, "GIT_SSL_CAINFO="+cmp.Or(strings.TrimSpace(configured), file))
}

func (g *git) useBatchMode(ctx context.Context) {
	configured, _ := g.output(ctx, "config", "--get", "core.sshCommand") // It fails if there is none.
	command := cmp.Or(os.Getenv("GIT_SSH_COMMAND"), strings.TrimSpace(configured))
	// GIT_SSH names a program such as plink, which does not know OpenSSH's options.
	if command != "" || os.Getenv("GIT_SSH") == "" {
		g.env = append(g.env, "GIT_SSH_COMMAND="+cmp.Or(command, "ssh")+" -o BatchMode=yes")
	}
}

// A gitCall is one run of git.
type gitCall struct {
	args  []string
	input io.Reader
	// read takes the standard output, to its end. If it fails, git is killed.
	read func(io.Reader) error
}

func discard(out io.Reader) error {
	_, err := io.Copy(io.Discard, out)
	return err
}

// A gitFailure is an exit code other than 0. git's own words quote URLs and the server, so they are never shown.
type gitFailure struct {
	subcommand, stderr string
	code               int
}

func (f *gitFailure) Error() string {
	return fmt.Sprintf("git %s fails with exit code %d", f.subcommand, f.code)
}

func (g *git) run(ctx context.Context, alive func(), call gitCall) error {
	var args []string
	for _, setting := range g.settings {
		args = append(args, "-c", setting)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append(args, call.args...)...)
	cmd.Env = append(slices.Clone(g.env), "GIT_DIR="+g.dir)
	cmd.Stdin = call.input
	stderr := &tail{alive: alive}
	cmd.Stderr = stderr
	// A credential helper's daemon or a shared SSH connection may keep git's pipes open after it ends.
	cmd.WaitDelay = time.Second
	detach(cmd)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("git does not start: %w", err)
	}
	readErr := call.read(livelyReader{stdout, alive})
	if readErr != nil {
		cancel()
	}
	err = cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && readErr == nil {
		return &gitFailure{subcommand: call.args[0], stderr: string(stderr.text), code: exit.ExitCode()}
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return readErr
	}
	return cmp.Or(readErr, err)
}

// localHost stands for the host of the commands that open no connection. They wait for a slot like a download, which
// bounds the processes of a run.
const localHost = "git"

// local runs a command that opens no connection.
func (g *git) local(ctx context.Context, call gitCall) error {
	return g.attemptOnce(ctx, localHost, func(ctx context.Context, alive func()) error { return g.run(ctx, alive, call) })
}

// output is local for a command that prints little.
func (g *git) output(ctx context.Context, args ...string) (string, error) {
	var text strings.Builder
	err := g.local(ctx, gitCall{args: args, read: func(out io.Reader) error {
		_, err := io.Copy(&text, limitListing(out, "settings"))
		return err
	}})
	return text.String(), err
}

// A tail keeps the end of what is written to it.
type tail struct {
	text  []byte
	alive func()
}

func (t *tail) Write(text []byte) (int, error) {
	const maxKept = 16 << 10
	t.alive()
	t.text = append(t.text, text...)
	t.text = t.text[max(len(t.text)-maxKept, 0):]
	return len(text), nil
}

type livelyReader struct {
	io.Reader
	alive func()
}

func (r livelyReader) Read(buffer []byte) (int, error) {
	defer r.alive()
	return r.Reader.Read(buffer)
}
