package fetch

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/manifest-audit/audit/test/testenv"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

func TestTheLockIsWrittenOnlyWhenItChanges(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	r.fetch(0)
	want := "version: 1\nsources:\n  - {kind: file, url: \"" + files.Host + "/web.yaml\", digest: \"" + servers.Digest([]byte(deployment("web", 2))) + "\"}\n"
	if got := r.read(lockFile); got != want {
		t.Fatalf("the lock is\n%s\nwant\n%s", got, want)
	}
	commented := "# Reviewed.\n" + want
	r.write(lockFile, commented)
	r.fetch(0)
	r.fetch(0, "--update")
	if got := r.read(lockFile); got != commented {
		t.Errorf("the lock became\n%s", got)
	}
}

func TestTheLockIsBesideTheConfiguration(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources("deploy/app", serve(files, "web", 2))
	r.configure("deploy/audit.yaml", "targets: [{name: app, paths: [app]}]")
	contains(t, r.fetch(0, "--config=deploy/audit.yaml"), "pins in deploy/.audit.lock: 1 added")
	r.expectPods("2", "--config=deploy/audit.yaml")
	r.expectPods(notFetched, "deploy/app")
}

func TestAConfigurationFromAPipeHasTheLockOfTheRoot(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	r.configure(".generated/audit.yaml", "rules: {source/not-fetched: error}")
	const piped = "--config <(cat .generated/audit.yaml)"
	r.start(testenv.Tool(t, "bash"), "-c", "audit fetch --allow-host 127.0.0.1 "+piped+" && audit "+piped).wait(0)
	r.expectPods("2")
}

func TestOnlyAWholeRunWithNoFailureDropsPins(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	web := serve(files, "web", 1)
	r.resources("a", web, serve(files, "old", 1))
	r.resources("b", serve(files, "db", 1))
	r.configure(".audit.yaml", "targets: [{name: a, paths: [a]}, {name: b, paths: [b]}]")
	r.fetch(0)
	whole := r.read(lockFile)
	expectKept := func(code int, args ...string) {
		t.Helper()
		if r.fetch(code, args...); r.read(lockFile) != whole {
			t.Fatalf("after %v the lock is\n%s", args, r.read(lockFile))
		}
	}
	r.resources("a", web)
	r.write("copy/db.yaml", deployment("db", 1))
	for _, partial := range []string{"a", "--target=a", "--exclude=b/*", "--source=" + files.URL + "=copy", "--locked"} {
		expectKept(0, partial)
	}
	r.resources("a", web, files.URL+"/gone.yaml")
	expectKept(1)
	r.write("a/kustomization.yaml", "resources: [")
	expectKept(0)
	contains(t, r.fetch(0), "some inputs could not be read")

	r.resources("a", web)
	contains(t, r.fetch(0), "1 dropped")
	contains(t, r.read(lockFile), "web.yaml", "db.yaml")
	lacks(t, r.read(lockFile), "old.yaml")
}

func TestConfigurationsThatShareALockKeepEachOthersPins(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources("a", serve(files, "web", 1))
	r.resources("b", serve(files, "db", 3))
	r.configure(".audit.yaml", "targets: [{name: a, paths: [a]}]")
	r.configure("staging.yaml", "targets: [{name: b, paths: [b]}]")
	r.fetch(0)
	r.fetch(0, "--config=staging.yaml")
	r.expectPods("1")
	r.fetch(0)
	r.expectPods("3", "--config=staging.yaml")

	r.write("staging.yaml", deployment("other", 1))
	contains(t, r.fetch(0), "1 dropped")
}

func TestARunInASubdirectoryDropsNoPin(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources("a", serve(files, "web", 1))
	r.resources("b", serve(files, "db", 1))
	r.fetch(0)
	below := *r
	below.dir = filepath.Join(r.dir, "a")
	below.fetch(0)
	contains(t, r.read(lockFile), "web.yaml", "db.yaml")
}

func TestLockedFetchesWhatIsPinnedAndNothingElse(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	web := serve(files, "web", 2)
	r.resources(".", web)
	r.fetch(0)
	lock := r.read(lockFile)
	r.emptyCache()
	r.resources(".", web, serve(files, "db", 1))
	contains(t, r.fetch(1, "--locked"), "1 fetched, 1 failed", "is not in the lock", "kustomization.yaml:3")
	if files.Count("db") > 0 || r.read(lockFile) != lock {
		t.Errorf("%d requests for what is not pinned, and the lock is\n%s", files.Count("db"), r.read(lockFile))
	}
}

func TestAnUpdateThatFailsKeepsThePin(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2), serve(files, "db", 1))
	r.fetch(0)
	serve(files, "db", 3)
	files.Misbehave("web", servers.Always, servers.Status(http.StatusNotFound))
	contains(t, r.fetch(1, "--update"), "1 moved", "kustomization.yaml:2")
	r.expectPods("5")
}

func TestALinkCannotLeadTheLockOutOfTheRepository(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	outside := filepath.Join(t.TempDir(), "outside")
	r.check(os.Symlink(outside, filepath.Join(r.dir, lockFile)))
	contains(t, r.fetch(2), "the lock .audit.lock")
	if _, err := os.Stat(outside); err == nil {
		t.Error("it was written")
	}
}
