package download

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// A transfer is the work on one request. It may take several downloads, such as an index and then an archive.
type transfer struct {
	*Client
	request  remote.Request
	received atomic.Int64
}

// An attempt tries a download once. It calls alive whenever a byte comes, and ends when its context does.
type attempt func(ctx context.Context, alive func()) error

// A transientError is a failure that another attempt may not meet: a broken connection, 429 or 5xx.
type transientError struct {
	error
	// retryAfter is the pause that the server asks for, if any.
	retryAfter time.Duration
}

func (e *transientError) Unwrap() error { return e.error }

// transient marks an error as worth another attempt.
func transient(err error) error { return &transientError{error: err} }

const maxAttempts = 3

// download makes attempts at one download from a host, within the limits on time and on downloads at once, for as long
// as they fail with a transient error. An attempt must not call download in turn, since it holds a slot.
func (t *transfer) download(ctx context.Context, host string, try attempt) error {
	backoff := t.limits.Backoff
	for attempts := 1; ; attempts++ {
		err := t.attemptOnce(ctx, host, try)
		failure, isTransient := errors.AsType[*transientError](err)
		if !isTransient {
			return err
		}
		if attempts == maxAttempts {
			return fmt.Errorf("%w (tried %d times)", failure.error, attempts)
		}
		select {
		case <-time.After(max(backoff, min(failure.retryAfter, t.limits.MaxRetryAfter))):
			backoff *= 2
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (t *transfer) attemptOnce(run context.Context, host string, try attempt) error {
	release, err := t.slots.take(run, host)
	if err != nil {
		return err
	}
	defer release()
	if err := t.spend(0); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(run)
	defer cancel(nil)
	deadline := time.AfterFunc(t.limits.Download, func() {
		cancel(fmt.Errorf("the download took longer than the limit of %v", t.limits.Download))
	})
	defer deadline.Stop()
	silence := time.AfterFunc(t.limits.Silence, func() {
		cancel(transient(fmt.Errorf("%s sent nothing for %v", host, t.limits.Silence)))
	})
	defer silence.Stop()

	err = try(ctx, func() { silence.Reset(t.limits.Silence) })
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// spend counts bytes that have come towards the progress of the request and the limit of the run.
func (t *transfer) spend(bytes int64) error {
	if t.progress != nil && bytes > 0 {
		t.progress(t.request, t.received.Add(bytes))
	}
	if t.bytes.Add(bytes) > t.limits.Bytes {
		return fmt.Errorf("the run has downloaded more than its limit of %d MiB", t.limits.Bytes>>20)
	}
	return nil
}

// How many downloads run at once.
const (
	maxDownloads        = 8
	maxDownloadsPerHost = 4
)

// slots bounds the downloads under way.
type slots struct {
	all    chan struct{}
	byHost once.Map[string, chan struct{}]
}

func newSlots() *slots { return &slots{all: make(chan struct{}, maxDownloads)} }

// take waits for a slot. That of the host comes first, so that a queue for one host keeps no other waiting.
func (s *slots) take(ctx context.Context, host string) (release func(), err error) {
	ofHost := s.byHost.Get(strings.ToLower(host), func() chan struct{} { return make(chan struct{}, maxDownloadsPerHost) })
	select {
	case ofHost <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case s.all <- struct{}{}:
	case <-ctx.Done():
		<-ofHost
		return nil, ctx.Err()
	}
	return func() {
		<-s.all
		<-ofHost
	}, nil
}
