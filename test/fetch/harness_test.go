package fetch

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/manifest-audit/audit/internal/cli"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/test/testenv"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

func TestMain(m *testing.M) {
	run.ServeWorker()
	testscript.Main(m, map[string]func(){"audit": cli.Main})
}

const lockFile = ".audit.lock"

// A repository is a work tree with a user of its own, who has an empty cache and no credentials.
type repository struct {
	*testing.T
	dir string
	env map[string]string
}

func newRepository(t *testing.T) *repository {
	t.Helper()
	r := &repository{T: t, dir: t.TempDir(), env: servers.Environment(t, t.TempDir())}
	r.git("init", "--quiet", "--initial-branch=main")
	return r
}

func (r *repository) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *repository) write(name, text string) {
	r.Helper()
	path := filepath.Join(r.dir, name)
	r.check(os.MkdirAll(filepath.Dir(path), 0o700))
	r.check(os.WriteFile(path, []byte(text), 0o600))
}

// read returns "" for a file that is not there.
func (r *repository) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.dir, name))
	return string(text)
}

// resources writes a kustomization whose first entry is on line 2.
func (r *repository) resources(dir string, entries ...string) {
	r.Helper()
	r.write(filepath.Join(dir, "kustomization.yaml"), "resources:\n- "+strings.Join(entries, "\n- ")+"\n")
}

func (r *repository) configure(file string, lines ...string) {
	r.Helper()
	r.write(file, "apiVersion: audit.k8s.local/v1alpha1\nkind: Audit\nspec:\n  "+strings.Join(lines, "\n  ")+"\n")
}

func (r *repository) git(args ...string) {
	r.Helper()
	r.start(testenv.Tool(r, "git"), slices.Concat([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args)...).wait(0)
}

func (r *repository) commit() {
	r.Helper()
	r.git("add", "--all")
	r.git("commit", "--quiet", "--message=step")
}

// cached returns the files of a directory of the cache.
func (r *repository) cached(dir string) []string {
	var files []string
	_ = filepath.WalkDir(filepath.Join(r.env["AUDIT_CACHE"], "v1", dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}) // A directory that is not there has no files.
	return files
}

// emptyCache stands for another machine.
func (r *repository) emptyCache() { r.env["AUDIT_CACHE"] = filepath.Join(r.TempDir(), "cache") }

type process struct {
	*testing.T
	cmd            *exec.Cmd
	stdout, stderr strings.Builder
}

func (r *repository) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), program, args...)
	cmd.Dir = r.dir
	cmd.Env = os.Environ()
	for name, value := range r.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

func (r *repository) start(program string, args ...string) *process {
	r.Helper()
	p := &process{T: r.T, cmd: r.command(program, args...)}
	p.cmd.Stdout = &p.stdout
	p.cmd.Stderr = &p.stderr
	r.check(p.cmd.Start())
	return p
}

// wait expects an exit code, which is -1 for a process that was killed. It returns standard error and then standard output.
func (p *process) wait(code int) string {
	p.Helper()
	_ = p.cmd.Wait() // The exit code says it all.
	output := p.stderr.String() + p.stdout.String()
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.Fatalf("%v: exit code %d, want %d\n%s", p.cmd.Args, got, code, output)
	}
	return output
}

func (r *repository) audit(code int, args ...string) string {
	r.Helper()
	return r.start("audit", args...).wait(code)
}

func (r *repository) startFetch(args ...string) *process {
	r.Helper()
	return r.start("audit", slices.Concat([]string{"fetch", "--allow-host", "127.0.0.1"}, args)...)
}

func (r *repository) fetch(code int, args ...string) string {
	r.Helper()
	return r.startFetch(args...).wait(code)
}

// notFetched is what expectPods sees for a sum that a missing remote leaves open.
const notFetched = "not fetched"

// expectPods audits, and expects that many pods in the namespace "shop".
func (r *repository) expectPods(want string, args ...string) {
	r.Helper()
	p := r.start("audit", append([]string{"--format=json"}, args...)...)
	output := p.wait(0)
	var report struct {
		Findings     []struct{ Rule string }
		Reservations []struct {
			Target, Namespace string
			Total             map[string]string
		}
	}
	r.check(json.Unmarshal([]byte(p.stdout.String()), &report))
	got := ""
	for _, row := range report.Reservations {
		if row.Namespace == "shop" && row.Target != "undeployed" {
			got = row.Total["pods"]
		}
	}
	if slices.Contains(report.Findings, struct{ Rule string }{"source/not-fetched"}) {
		got = notFetched
	}
	if got != want {
		r.Fatalf("audit %v: the pods are %q, want %q\n%s", args, got, want, output)
	}
}

// deployment has that many pods in the namespace "shop".
func deployment(name string, replicas int) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %s, namespace: shop}
spec:
  replicas: %d
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 100m}}}]}
`, name, replicas)
}

// serve puts a deployment into NAME.yaml, and returns its URL.
func serve(files *servers.Files, name string, replicas int) string {
	return files.Put(name+".yaml", []byte(deployment(name, replicas)))
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

// offline expects that the server sees no request while do runs.
func offline(t *testing.T, server *servers.Server, do func()) {
	t.Helper()
	before := server.Count("")
	do()
	for _, request := range server.Requests()[before:] {
		t.Errorf("the server was asked for %s", request.Path)
	}
}
