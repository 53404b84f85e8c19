package fetch

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

func TestARepositoryWithNoRemoteGetsNoLockAndNoCache(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.write("web.yaml", deployment("web", 1))
	if output := r.fetch(0); output != "audit: no remote is needed\n" {
		t.Errorf("it printed %q", output)
	}
	if made, _ := filepath.Glob(r.env["AUDIT_CACHE"]); r.read(lockFile) != "" || made != nil {
		t.Errorf("it left the lock %q and the cache %v", r.read(lockFile), made)
	}
}

func TestAFailureIsAtItsLineInEveryFormatAndTheRestIsFetched(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources("app", serve(files, "web", 2), "http://me:hunter2@"+files.Host+"/gone.yaml?token=hunter2")
	contains(t, r.fetch(1), "fetched the file "+files.URL+"/web.yaml", "1 fetched, 1 failed; pins in .audit.lock: 1 added",
		"error[source/fetch-failed]: the file "+files.URL+"/gone.yaml could not be fetched", "404", "--> app/kustomization.yaml:3")
	contains(t, r.read(lockFile), "web.yaml")
	lacks(t, r.read(lockFile), "gone")
	for _, format := range report.Formats() {
		p := r.startFetch("--format", format)
		lacks(t, p.wait(1), "hunter2", servers.BodyMarker)
		contains(t, strings.ReplaceAll(p.stdout.String(), `\`, ""), "source/fetch-failed", "app/kustomization.yaml")
	}
	contains(t, r.fetch(0, "--fail-on=never"), "source/fetch-failed")
}

func TestASuccessPrintsNoVerdictInALog(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	for _, format := range []string{"text", "github"} {
		lacks(t, r.fetch(0, "--format", format), "no errors")
	}
}

func TestEachPlaceThatAsksIsReportedAndTheRemoteIsTriedOnce(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources("a", files.URL+"/gone.yaml", serve(files, "web", 1))
	r.resources("b", files.URL+"/gone.yaml")
	r.configure(".audit.yaml", "targets: [{name: a, paths: [a]}, {name: b, paths: [b]}, {name: again, paths: [b]}]")
	output := r.fetch(1)
	contains(t, output, "a/kustomization.yaml:2", "b/kustomization.yaml:2", "1 failed", "2 errors")
	if n := files.Count("gone"); n != 1 {
		t.Errorf("it was asked for %d times", n)
	}
}

func TestItTakesTheArgumentsOfAnAuditAndRunsNoPolicy(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources("app", serve(files, "web", 2))
	r.write("policy/broken.rego", "package main\ndeny {{{")
	r.configure(".audit.yaml", "policies: [policy]", "outputs: {sarif: audit.sarif}")
	p := r.startFetch("--policy=policy", "--combine", "--baseline=old.json", "-v", "--output=junit=fetch.xml")
	if p.wait(0); p.stdout.Len() > 0 || r.read("audit.sarif") != "" {
		t.Errorf("it printed %q, and wrote the audit's report %q", p.stdout.String(), r.read("audit.sarif"))
	}
	contains(t, r.read("fetch.xml"), `failures="0"`)
}

func TestWhatCannotRunContactsNothing(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	r.write("file", "")
	offline(t, files.Server, func() {
		contains(t, r.fetch(2, "--update", "--locked"), "only one of them")
		contains(t, r.fetch(2, "missing"), "cannot read missing")
		contains(t, r.fetch(2, "--target=prod"), "unknown target")
		contains(t, r.fetch(2, "--base=missing"), "--base")
		contains(t, r.fetch(2, "--allow-host=https://example.com/"), "no scheme or path")
		contains(t, r.fetch(2, "--source", files.URL+"=missing"), "cannot read missing")
		contains(t, r.fetch(2, "--cache=file"), "write to the cache")
		contains(t, r.fetch(2, "--output=json="+lockFile), "would overwrite .audit.lock")
		contains(t, r.audit(2, "--output=json="+lockFile), "would overwrite .audit.lock")
		for lock, want := range map[string]string{"version: 2\n": "upgrade audit", "<<<<<<< HEAD\nversion: [\n": "delete it and run audit fetch"} {
			r.write(lockFile, lock)
			contains(t, r.fetch(2), ".audit.lock:", want)
			contains(t, r.audit(2), ".audit.lock:", want)
		}
	})
	contains(t, r.audit(0, "explain", "source/fetch-failed"), "could not be fetched")
}

func TestLoopbackNeedsAllowHost(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	offline(t, files.Server, func() {
		contains(t, r.audit(1, "fetch"), "pass --allow-host 127.0.0.1")
		r.env["AUDIT_ALLOW_HOSTS"] = "example.com, 127.0.0.1,"
		contains(t, r.audit(1, "fetch", "--allow-host=*.example.com"), "no --allow-host matches "+files.Host)
	})
	r.audit(0, "fetch")
	r.expectPods("2")
}

func TestAStandInIsNeverFetched(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources("app", serve(files, "web", 2))
	r.write("copy/web.yaml", deployment("web", 7))
	standIn := "--source=" + files.URL + "=copy"
	offline(t, files.Server, func() { contains(t, r.fetch(0, standIn, "app"), "no remote is needed") })
	r.fetch(0, "app")
	r.expectPods("7", standIn, "app")
	r.expectPods("2", "app")
}

func TestARemoteSnapshotIsFetched(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.write("web.yaml", deployment("web", 1))
	r.configure(".audit.yaml", "snapshots: ["+serve(files, "db", 2)+"]")
	snapshot := "--snapshot=" + serve(files, "search", 4)
	contains(t, r.fetch(0, snapshot), "2 fetched")
	r.expectPods("7", snapshot)
	r.configure(".audit.yaml", "snapshots: ["+files.URL+"/gone.yaml]")
	contains(t, r.fetch(1), "--> .audit.yaml:4")
}

func TestEveryCommandThatReadsManifestsFindsTheLockAndTheCache(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	definition := files.Put("site.yaml", []byte(`apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: site}
spec:
  schema: {apiVersion: v1, kind: Site, spec: {title: string}}
  resources:
    - {id: settings, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: site}}}
`))
	r.resources("app", definition)
	r.configure(".audit.yaml", "snapshots: ["+serve(files, "db", 2)+"]")
	cache := "--cache=" + t.TempDir()
	r.fetch(0, cache)
	function := func(args ...string) string {
		cmd := r.command("audit", append([]string{"fn"}, args...)...)
		cmd.Stdin = strings.NewReader("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: [{apiVersion: v1, kind: Namespace, metadata: {name: shop}}]\n")
		output, err := cmd.CombinedOutput()
		r.check(err)
		return string(output)
	}
	offline(t, files.Server, func() {
		contains(t, r.audit(0, "render", cache), "kind: ResourceGraphDefinition")
		contains(t, r.audit(0, "graph", cache), "settings")
		lacks(t, function(cache), "not-fetched")
		contains(t, r.audit(0, "render"), "is pinned, but is not in the cache")
		contains(t, function(), "is pinned, but is not in the cache")
	})
}

func TestACacheInTheRepositoryIsNotAudited(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources("app", serve(files, "web", 2))
	r.env["AUDIT_CACHE"] = ".audit-cache"
	r.fetch(0)
	r.expectPods("2")
	contains(t, r.audit(0), "no errors or warnings in 1 object")
}

func TestAServerThatIsBusyOnceIsAskedAgain(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	files.Misbehave("web", 1, servers.Status(http.StatusTooManyRequests))
	r.fetch(0)
	r.expectPods("2")
}

func TestAnEndlessBodyIsCutOff(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	files.Misbehave("web", servers.Always, servers.Endless())
	contains(t, r.fetch(1), "larger than the limit of 32 MiB")
	if left := r.cached(""); left != nil {
		t.Errorf("the cache holds %v", left)
	}
}
