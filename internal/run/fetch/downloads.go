package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/run/fetch/download"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// downloads is what both sides of a fetch share, so that nothing is tried twice.
type downloads struct {
	Options
	cache    remote.Cache
	client   *download.Client
	progress *progress
	results  once.Results[wanted, remote.Pin]

	mu sync.Mutex
	// had says of each remote that is at hand whether this run downloaded it.
	had map[pinned]bool
}

// startDownloads opens no connection yet. The caller must close the client.
func startDownloads(job *run.Job, opts Options) (*downloads, error) {
	d := &downloads{
		Options: opts, cache: job.RemoteCache(), had: map[pinned]bool{},
		progress: &progress{show: job.Progress, received: map[remote.Request]int64{}},
	}
	d.cache.Sweep(time.Now())
	var err error
	d.client, err = download.New(download.Options{Cache: d.cache, AllowHosts: opts.AllowHosts, Progress: d.progress.receive})
	return d, err
}

// wanted is a request with its pin, which is empty if it has none yet.
type wanted struct {
	request remote.Request
	pin     remote.Pin
	// isGuess says that a file which holds no manifests is not what was meant.
	isGuess bool
}

type pinned struct {
	id  remote.ID
	pin remote.Pin
}

var errNoManifests = errors.New("it is not Kubernetes YAML")

// get downloads a remote, unless it is pinned and the cache has it whole.
func (d *downloads) get(ctx context.Context, w wanted) (remote.Pin, error) {
	return d.results.Get(w, func() (remote.Pin, error) {
		var want *remote.Pin
		if w.pin != (remote.Pin{}) {
			want = &w.pin
		}
		if want != nil && d.isCached(w.request, w.pin) {
			d.note(w.request, w.pin, false)
			return w.pin, nil
		}
		pin, err := d.client.Get(ctx, w.request, want)
		switch {
		case err != nil:
			return remote.Pin{}, err
		case w.isGuess && !d.holdsManifests(pin):
			return remote.Pin{}, errNoManifests
		}
		d.note(w.request, pin, true)
		d.Log(fmt.Sprintf("fetched %s: %s", w.request, brief(pin)))
		return pin, nil
	})
}

func (d *downloads) isCached(request remote.Request, pin remote.Pin) (has bool) {
	parallel.Leaf(func() { has = d.cache.Has(request, pin) })
	return has
}

func (d *downloads) note(request remote.Request, pin remote.Pin, wasDownloaded bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	key := pinned{request.ID(), pin}
	d.had[key] = d.had[key] || wasDownloaded
}

// downloaded counts the remotes that the run has downloaded so far.
func (d *downloads) downloaded() (n int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, wasDownloaded := range d.had {
		if wasDownloaded {
			n++
		}
	}
	return n
}

// holdsManifests reports whether kustomize would take a file for resources. A forge answers the URL of a repository with
// a web page.
// https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.1/api/internal/target/kusttarget.go
func (d *downloads) holdsManifests(pin remote.Pin) bool {
	text, err := d.cache.Blob(pin.Digest)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return err == nil
	}
	in := new(document.Reader).Read(document.File{Name: "download.yaml", Text: string(text)})
	isForeign := func(p manifest.Problem) bool { return p.Lost || p.Rule == document.RuleNotAManifest }
	return (len(in.Objects) > 0 || in.HasList) && !slices.ContainsFunc(in.Problems, isForeign)
}
