//go:build unix

package fetch

import (
	"net/http"
	"os"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/manifest-audit/audit/test/testenv/servers"
)

// stall has the server hang in the next download of a path, and returns a channel that is closed once it does.
func stall(server *servers.Server, pathPart string) <-chan struct{} {
	begun := make(chan struct{})
	server.Misbehave(pathPart, 1, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(begun)
		servers.Stall()(w, r)
	}))
	return begun
}

// await polls until a condition holds. The test's own deadline bounds it.
func await(holds func() bool) {
	for !holds() {
		time.Sleep(5 * time.Millisecond)
	}
}

func TestAKilledFetchLeavesNothingThatIsTakenForWhole(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	begun := stall(files.Server, "web")
	p := r.startFetch()
	<-begun
	await(func() bool { return len(r.cached("tmp")) > 0 })
	r.check(p.cmd.Process.Kill())
	p.wait(-1)
	if blobs := r.cached("blobs"); blobs != nil || r.read(lockFile) != "" {
		t.Errorf("it left the blobs %v and the lock %q", blobs, r.read(lockFile))
	}
	r.expectPods(notFetched)
	r.fetch(0)
	r.expectPods("2")

	// Another fetch may still be writing the half, so that stays for a day.
	half, old := r.cached("tmp")[0], time.Now().Add(-25*time.Hour)
	r.check(os.Chtimes(half, old, old))
	if r.fetch(0); r.cached("tmp") != nil {
		t.Errorf("%s is still there", half)
	}
}

func TestAnInterruptLeavesTheLockAsItWas(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	web := serve(files, "web", 2)
	r.resources(".", web)
	r.fetch(0)
	lock := r.read(lockFile)
	r.resources(".", serve(files, "db", 1))
	begun := stall(files.Server, "db")
	p := r.startFetch()
	<-begun
	await(func() bool { return len(r.cached("tmp")) > 0 })
	r.check(p.cmd.Process.Signal(syscall.SIGTERM))
	if output := p.wait(2); output != "audit: interrupted\n" || r.read(lockFile) != lock || r.cached("tmp") != nil {
		t.Errorf("it printed %q, and left %v and the lock\n%s", output, r.cached("tmp"), r.read(lockFile))
	}
}

func TestTwoFetchesAtOnceShareTheCacheAndTheLock(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	shared := serve(files, "shared", 1)
	r.resources("a", shared, serve(files, "web", 2))
	r.resources("b", shared, serve(files, "db", 4))
	// Neither gets the shared file before both have read the lock.
	var asked sync.WaitGroup
	asked.Add(2)
	files.Misbehave("shared", 2, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		asked.Done()
		asked.Wait()
		servers.Body([]byte(deployment("shared", 1)))(w, request)
	}))
	first, second := r.startFetch("a"), r.startFetch("b")
	first.wait(0)
	second.wait(0)
	r.expectPods("3", "a")
	r.expectPods("5", "b")
	if blobs := r.cached("blobs"); len(blobs) != 3 || r.cached("tmp") != nil {
		t.Errorf("the cache holds %v and %v", blobs, r.cached("tmp"))
	}
}
