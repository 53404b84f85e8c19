// Package download fills the cache from the network. It is the only package that opens a connection.
//
// Whoever writes a pull request chooses the URLs, and their servers choose the answers. So every host passes the rule of
// Hosts, everything is bounded, and no error holds a password, a query, a token or a part of a response.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// Options say where a Client stores what it fetches, and what it may contact.
type Options struct {
	Cache remote.Cache
	// AllowHosts are the patterns of --allow-host.
	AllowHosts []string
	// Progress, if set, is told how many bytes have come for a request so far. It is called often, and concurrently.
	Progress func(request remote.Request, bytes int64)
	Limits   Limits
}

// Limits bound a run. A field that is zero has its default.
type Limits struct {
	// Download is the time for one download, and Silence the time that it may go without a byte.
	Download, Silence time.Duration
	// Backoff is the pause before the second attempt, which doubles for the third. MaxRetryAfter is the longest pause that
	// a server can ask for.
	Backoff, MaxRetryAfter time.Duration
	// Requests counts those that the cache does not answer.
	Requests int64
	// Bytes bounds all downloads together, and IndexSize the index of one Helm repository.
	Bytes, IndexSize int64
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Download:      cmp.Or(l.Download, 5*time.Minute),
		Silence:       cmp.Or(l.Silence, 30*time.Second),
		Backoff:       cmp.Or(l.Backoff, 500*time.Millisecond),
		MaxRetryAfter: cmp.Or(l.MaxRetryAfter, 30*time.Second),
		Requests:      cmp.Or(l.Requests, 2000),
		Bytes:         cmp.Or(l.Bytes, 4<<30),
		IndexSize:     cmp.Or(l.IndexSize, 256<<20),
	}
}

// Client fetches the remotes of one run. It is safe for concurrent use.
type Client struct {
	cache    remote.Cache
	hosts    Hosts
	limits   Limits
	progress func(remote.Request, int64)

	slots   *slots
	network *network
	// requests and bytes are what the run has used of its limits.
	requests, bytes atomic.Int64
	scratch         scratch

	// What follows is read or asked for once in a run, when it is first needed.
	helmLogins       func() (map[string]helmLogin, error)
	helmRepositories once.Results[string, *helmRepository]
	indexes          once.Results[string, *index]
	registries       once.Map[string, *registryClient]
	gitRefs          once.Results[refsQuery, refs]
}

// New returns a Client, which the caller must close. It opens no connection and reads no credentials yet.
func New(options Options) (*Client, error) {
	hosts, err := ParseHosts(options.AllowHosts)
	if err != nil {
		return nil, err
	}
	network, err := newNetwork(hosts)
	if err != nil {
		return nil, err
	}
	return &Client{
		cache:    options.Cache,
		hosts:    hosts,
		limits:   options.Limits.withDefaults(),
		progress: options.Progress,
		slots:    newSlots(),
		network:  network,

		helmLogins: sync.OnceValues(readHelmLogins),
	}, nil
}

// Close removes the run's temporary files and closes its connections. No Get may be under way.
func (c *Client) Close() {
	c.network.close()
	c.scratch.remove()
}

// Get resolves a request, or with a pin fetches exactly that, and leaves the content in the cache. It downloads nothing
// that the cache has whole. An error completes the sentence "REQUEST cannot be fetched: ...".
func (c *Client) Get(ctx context.Context, request remote.Request, pin *remote.Pin) (remote.Pin, error) {
	if pin != nil && c.cache.Has(request, *pin) {
		return *pin, nil
	}
	if isOption(request.URL) || isOption(request.Revision.Text) {
		return remote.Pin{}, errors.New(`its URL or revision starts with "-"`)
	}
	if c.requests.Add(1) > c.limits.Requests {
		return remote.Pin{}, fmt.Errorf("the run has reached its limit of %d requests", c.limits.Requests)
	}
	t := &transfer{Client: c, request: request}
	switch request.Kind {
	case remote.Chart:
		return t.getChart(ctx, pin)
	case remote.OCI:
		return t.getArtifact(ctx, pin)
	case remote.Git:
		return t.getCommit(ctx, pin)
	case remote.File:
		return t.getFile(ctx, pin)
	}
	return remote.Pin{}, fmt.Errorf("%q is not a kind of remote", request.Kind)
}

// isOption reports whether a program could take a text for one of its flags.
func isOption(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "-") }

// errChanged says that a remote no longer has the content that is pinned.
var errChanged = errors.New("its content has changed since it was pinned; if that is expected, run audit fetch --update")

// pinnedIsGone says that a remote no longer has the version, manifest or commit that is pinned.
func pinnedIsGone(what string) error {
	return fmt.Errorf("it is pinned to %s, which is no longer there; if that is expected, run audit fetch --update", what)
}
