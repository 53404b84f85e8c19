// Package fetch is `audit fetch`: it follows a job's inputs, downloads the remotes that they ask for, and pins them in the
// lock. It and its downloader are the only code that opens a connection, and only that command imports them.
package fetch

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// Options say how to fetch.
type Options struct {
	// Update resolves every request again, and Locked refuses one that the lock lacks.
	Update, Locked bool
	// AllowHosts are the patterns of --allow-host.
	AllowHosts []string
	// Log is given a line for each download and each pin that moves, from any goroutine.
	Log func(line string)
}

// Result is what a fetch did.
type Result struct {
	// Needs is the last reading of today's inputs.
	Needs run.Needs
	// Failures holds a problem for each place that asks for a remote which was not to be had.
	Failures []run.Place
	// These count remotes, each once.
	Downloaded, Cached, Failed int
	// These count entries of the lock.
	Added, Moved, Dropped int

	lockName string
}

// Run fetches what a job needs, and then what its base needs. A remote that is not to be had is in the result; an error
// means that the job could not be done.
func Run(ctx context.Context, job *run.Job, opts Options) (*Result, error) {
	if err := job.CheckRereadable(); err != nil {
		return nil, err
	}
	// The base is opened first, so that a mistake in it shows before any download.
	var base *run.Job
	if job.Base != "" {
		opened, release, err := job.OpenBase(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
		base = opened
	}
	shared, err := startDownloads(job, opts)
	if err != nil {
		return nil, err
	}
	defer shared.client.Close()

	today := &side{downloads: shared, job: job, stored: job.Lock().Pin, isLocked: opts.Locked}
	if !opts.Update {
		today.fixed = job.Lock().Pin
	}
	if err := today.follow(ctx); err != nil {
		return nil, err
	}
	result := &Result{Needs: today.needs, Failures: today.failures(), lockName: job.LockName()}
	lock := job.Lock()
	if !opts.Locked {
		if lock, err = result.writeLock(ctx, today); err != nil {
			return nil, err
		}
	}
	if base != nil {
		if err := result.fetchBase(ctx, today, base, lock); err != nil {
			return nil, fmt.Errorf("--base: %w", err)
		}
	}
	result.count(shared)
	return result, nil
}

// writeLock adds today's pins to the lock, and drops those that are of no use any more. It returns the new lock.
func (r *Result) writeLock(ctx context.Context, today *side) (remote.Lock, error) {
	job, used := today.job, today.used()
	prunes := job.ReadsAllTheLockServes() && len(r.Failures) == 0 && !today.needs.IsPartial
	before, after, err := job.EditLock(ctx, func(lock remote.Lock) {
		// What another fetch has added meanwhile is not ours to judge.
		maps.DeleteFunc(lock, func(id remote.ID, _ remote.Pin) bool {
			_, wasThere := job.Lock()[id]
			_, isUsed := used[id]
			return wasThere && !isUsed && (prunes || today.isOutranked(id))
		})
		for id, pin := range used {
			if _, isPinned := lock[id]; !isPinned || today.Update && pin != job.Lock()[id] {
				lock[id] = pin
			}
		}
	})
	if err != nil {
		return nil, err
	}
	var moves []string
	for id, pin := range after {
		if earlier, found := before[id]; !found {
			r.Added++
		} else if earlier != pin {
			moves = append(moves, fmt.Sprintf("moved the pin of %s from %s to %s", id, brief(earlier), brief(pin)))
		}
	}
	slices.Sort(moves)
	for _, move := range moves {
		today.Log(move)
	}
	r.Moved = len(moves)
	r.Dropped = len(before) + r.Added - len(after)
	return after, nil
}

// fetchBase fetches what the base needs, at the pins that an audit with --base will look for. Lock is today's.
func (r *Result) fetchBase(ctx context.Context, today *side, job *run.Job, lock remote.Lock) error {
	cache := today.cache
	// A pin that today's lock has just lost still says what the base was audited with.
	base := &side{downloads: today.downloads, job: job, stored: firstOf(job.Lock().Pin, lock.Pin, today.job.Lock().Pin, cache.Ref)}
	base.fixed = base.stored
	if today.Update {
		base.fixed = firstOf(job.Lock().Pin, lock.Pin)
	}
	if err := base.follow(ctx); err != nil {
		return err
	}
	for _, request := range base.chosen() {
		pin, _ := base.pin(request)
		_, isInOwnLock := job.Lock().Pin(request)
		// What today's lock pins is recorded too, since a later fetch may drop it from there.
		if recorded, found := cache.Ref(request); isInOwnLock || found && recorded == pin {
			continue
		}
		if err := cache.PutRef(request, pin); err != nil {
			return fmt.Errorf("write to the cache: %w", err)
		}
	}
	r.warnOfBase(base)
	return nil
}

// pins looks up what a request resolves to.
type pins = func(remote.Request) (remote.Pin, bool)

// firstOf asks each in turn.
func firstOf(all ...pins) pins { return (&remote.Resolver{Pins: all}).Pin }

func (r *Result) count(d *downloads) {
	r.Downloaded = d.downloaded()
	r.Cached = len(d.had) - r.Downloaded
	failed := map[string]bool{}
	for _, failure := range r.Failures {
		failed[failure.Subject] = true
	}
	r.Failed = len(failed)
}
