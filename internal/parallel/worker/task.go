// Package worker does work that cannot be interrupted, such as a Helm template, in processes that can be killed.
//
// A worker is this same program, started on first use and kept for the next task. There is at most one for each
// processor. It is sent all that it needs, so it reads no file, and equal requests are answered once.
package worker

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/manifest-audit/audit/internal/parallel"
)

// Task is one kind of work. Its request and response travel as gob, and the request must hold no map, since its bytes
// are the key of the cache.
type Task[Request, Response any] struct {
	Name string
	// Run is called in the worker, for one request at a time. It may change any global there.
	Run func(Request) Response
	// The worker is killed when a request takes more time or memory than this.
	MaxTime   time.Duration
	MaxMemory uint64
	// IsAside says that the caller may be within parallel.Leaf, and so must not wait for it.
	IsAside bool
}

// Killed is the error of a request that passed a limit or crashed its worker. It completes "the work failed: ".
type Killed string

func (k Killed) Error() string { return string(k) }

// Do returns the response to a request. An error is Killed, or else says that ctx ended or that no worker can start.
func (t Task[Request, Response]) Do(ctx context.Context, request Request, attachments ...*Attachment) (Response, error) {
	var response Response
	body, err := encode(request)
	if err != nil {
		return response, err
	}
	answer, err := answerOnce(ctx, job{
		Task: t.Name, Body: body, MaxTime: t.MaxTime, MaxMemory: t.MaxMemory, attachments: attachments, isAside: t.IsAside,
	})
	if err != nil {
		return response, err
	}
	return response, gob.NewDecoder(bytes.NewReader(answer)).Decode(&response)
}

func encode(value any) ([]byte, error) {
	var body bytes.Buffer
	err := gob.NewEncoder(&body).Encode(value)
	return body.Bytes(), err
}

// A job is a request on its way to a worker.
type job struct {
	Task      string
	Body      []byte
	MaxTime   time.Duration
	MaxMemory uint64
	// Forget has the worker drop the attachments that it holds, before it takes Deliveries.
	Forget     bool
	Deliveries []delivery

	attachments []*Attachment
	isAside     bool
}

//nolint:gochecknoglobals // One cache serves all targets, and both sides of a comparison.
var (
	// answers holds a *cached for each job's key.
	answers  sync.Map
	jobsDone atomic.Int64
)

// JobsDone counts the requests that this process has given to workers.
func JobsDone() int64 { return jobsDone.Load() }

type cached struct {
	mu     sync.Mutex
	known  bool
	answer []byte
	err    error
}

func answerOnce(ctx context.Context, j job) ([]byte, error) {
	key := fmt.Sprintf("%s %v %v %x", j.Task, j.MaxTime, j.isAside, sha256.Sum256(j.Body))
	entry, _ := answers.LoadOrStore(key, new(cached))
	c := entry.(*cached)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known {
		return c.answer, c.err
	}
	work := func() { c.answer, c.err = dispatch(ctx, j) }
	if j.isAside {
		work()
	} else {
		parallel.Leaf(work)
	}
	// A caller that gave up says nothing about the job.
	c.known = ctx.Err() == nil
	return c.answer, c.err
}
