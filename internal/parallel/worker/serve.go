package worker

import (
	"bytes"
	"encoding/gob"
	"errors"
	"net/http"
	"os"
	"runtime/metrics"
	"slices"
	"time"
)

// marker is the one argument of a worker. A test binary that does not call Serve refuses it as an unknown flag.
const marker = "--internal-worker"

// The exit codes of a worker.
const (
	exitBrokenJob   = 70
	exitOutOfMemory = 71
)

// Handler is a Task of any type.
type Handler interface {
	name() string
	handle(body []byte) ([]byte, error)
}

func (t Task[Request, Response]) name() string { return t.Name }

func (t Task[Request, Response]) handle(body []byte) ([]byte, error) {
	var request Request
	if err := gob.NewDecoder(bytes.NewReader(body)).Decode(&request); err != nil {
		return nil, err
	}
	return encode(t.Run(request))
}

// Serve returns at once unless this process is a worker. Then it does the tasks that it is sent, and exits with its parent.
// Call it first in main, and in the TestMain of a package whose tests do these tasks.
func Serve(tasks ...Handler) {
	if !slices.Equal(os.Args[1:], []string{marker}) {
		return
	}
	replies := gob.NewEncoder(os.Stdout)
	isolate()
	for j := range receive() {
		i := slices.IndexFunc(tasks, func(t Handler) bool { return t.name() == j.Task })
		hold(j)
		stop := watchMemory(j.MaxMemory)
		answer, err := tasks[i].handle(j.Body)
		stop()
		if err != nil || replies.Encode(answer) != nil {
			os.Exit(exitBrokenJob)
		}
	}
}

// receive reads on while a job is being done, so that even an endless one ends when the parent does.
func receive() <-chan job {
	jobs := make(chan job)
	go func() {
		for decoder := gob.NewDecoder(os.Stdin); ; {
			var j job
			if decoder.Decode(&j) != nil {
				os.Exit(0)
			}
			jobs <- j
		}
	}()
	return jobs
}

// isolate keeps libraries from printing among the replies, from downloading, and from finding a program to run.
func isolate() {
	os.Stdout = os.Stderr
	http.DefaultTransport = offline{}
	os.Clearenv()
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("remote files are never fetched")
}

// watchMemory ends the process if its heap grows past limit before stop is called.
func watchMemory(limit uint64) (stop func()) {
	const interval = 20 * time.Millisecond
	stopped := make(chan struct{})
	go func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for {
			select {
			case <-stopped:
				return
			case <-time.After(interval):
			}
			metrics.Read(heap)
			if heap[0].Value.Uint64() > limit {
				os.Exit(exitOutOfMemory)
			}
		}
	}()
	return func() { close(stopped) }
}
