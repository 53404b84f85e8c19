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
	Serve(task(0), measure())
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

// measure answers with the length of an attachment, and with whether it had to be prepared for this request.
func measure() Task[measured, [2]int] {
	return Task[measured, [2]int]{Name: "measure", MaxTime: time.Hour, MaxMemory: 1 << 30, Run: func(r measured) (answer [2]int) {
		answer[0] = Attached(r.Key, func(text []byte) int {
			answer[1] = 1
			return len(text)
		})
		return answer
	}}
}

type measured struct {
	Key    Key
	Number int
}

func TestAnAttachmentIsPreparedOnceUntilOthersPushItOut(t *testing.T) {
	number := 0
	preparations := func(size int) int {
		attachment, err := Attach(make([]byte, size))
		if err != nil {
			t.Fatal(err)
		}
		prepared := 0
		for range 2*runtime.GOMAXPROCS(0) + 1 {
			number++
			answer, err := measure().Do(t.Context(), measured{attachment.Key, number}, attachment)
			if err != nil || answer[0] != size {
				t.Fatalf("an attachment of %d bytes gave %v, %v", size, answer, err)
			}
			prepared += answer[1]
		}
		return prepared
	}
	for i, size := range []int{1, maxHeldBytes + 1, 2, 1} {
		if got := preparations(size); got < 1 || got > 2*runtime.GOMAXPROCS(0) {
			t.Errorf("attachment %d was prepared %d times", i, got)
		}
	}
}
