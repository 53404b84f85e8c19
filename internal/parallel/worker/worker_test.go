package worker

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func task(maxTime time.Duration) Task[string, int] {
	return Task[string, int]{Name: "test", MaxTime: maxTime, MaxMemory: 64 << 20, Run: func(what string) int {
		var held [][]byte
		for what == "loop" || what == "grow" {
			if what == "grow" {
				held = append(held, make([]byte, 1<<20))
			}
			time.Sleep(time.Millisecond)
		}
		if what == "crash" {
			panic("hunter2")
		}
		if strings.HasPrefix(what, "http") {
			if response, err := http.Get(what); err == nil {
				_ = response.Body.Close()
			}
		}
		return os.Getpid() + len(held)
	}}
}

func TestMain(m *testing.M) {
	Serve(task(0))
	m.Run()
}

func TestAWorkerIsKilledAndTheNextJobRuns(t *testing.T) {
	for what, want := range map[string]string{"loop": "takes more than 200ms", "grow": "more than 64 MiB", "crash": "crashed"} {
		limit := time.Hour
		if what == "loop" {
			limit = 200 * time.Millisecond
		}
		_, err := task(limit).Do(t.Context(), what)
		if _, killed := errors.AsType[Killed](err); !killed || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", what, err)
		}
		if pid, err := task(time.Hour).Do(t.Context(), "after "+what); err != nil || pid == 0 || pid == os.Getpid() {
			t.Errorf("after %s: %d, %v", what, pid, err)
		}
	}
}

func TestEqualRequestsAreDoneOnceAndWorkersAreKept(t *testing.T) {
	before := JobsDone()
	var pids sync.Map
	var all sync.WaitGroup
	for i := range 64 {
		all.Go(func() {
			pid, err := task(time.Hour).Do(t.Context(), t.Name()+string(rune('a'+i%16)))
			if err != nil {
				t.Error(err)
			}
			pids.Store(pid, true)
		})
	}
	all.Wait()
	workers := 0
	for range pids.Range {
		workers++
	}
	if done := JobsDone() - before; done != 16 || workers > runtime.GOMAXPROCS(0) {
		t.Errorf("%d jobs in %d workers", done, workers)
	}
}

func TestGivingUpIsNotRemembered(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := task(time.Hour).Do(ctx, "again"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := task(time.Hour).Do(t.Context(), "again"); err != nil {
		t.Error(err)
	}
}

func TestAWorkerIsOffline(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the worker made a request") }))
	defer server.Close()
	if _, err := task(time.Hour).Do(t.Context(), server.URL); err != nil {
		t.Error(err)
	}
}
