package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Content is what a request gave.
type Content struct {
	Request Request
	// Tree is confined to the remote. Path is the absolute path there of the file, the chart, or the top of the
	// repository or artifact.
	Tree *source.Tree
	Path string
	// IsFetched says that it came from the cache. A chart from there is complete as it is.
	IsFetched bool
	// IsElsewhere says that its files are not in the run's repository, so no finding can point at them. See Through.
	IsElsewhere bool
	// IsOwn says that a stand-in declares the remote to be the run's own repository.
	IsOwn bool
}

// IsRemote reports whether the user cannot edit its files, or only in a stand-in. A nil Content is the repository itself.
func (c *Content) IsRemote() bool { return c != nil && !c.IsOwn }

// Resolver finds remotes without a connection. It is safe for concurrent use. A nil Resolver finds none.
type Resolver struct {
	// Tree is that of the run.
	Tree *source.Tree
	// StandIns are in order of precedence.
	StandIns []StandIn
	// Pins are asked in order. The first that knows a request decides.
	Pins  []func(Request) (Pin, bool)
	Cache Cache
	// Command is the one that fetches what is missing.
	Command string

	standIns   once.Map[Request, *Content]
	fetched    once.Results[Request, *Content]
	submodules once.Results[submoduleKey, *source.Memory]
	mu         sync.Mutex
	asked      map[string][]Request
	unrecorded *Resolver
}

// Afresh returns a resolver like r, with other pins, that remembers nothing of what r was asked.
func (r *Resolver) Afresh(pins ...func(Request) (Pin, bool)) *Resolver {
	return &Resolver{Tree: r.Tree, StandIns: r.StandIns, Pins: pins, Cache: r.Cache, Command: r.Command}
}

// Unrecorded returns a resolver that finds what r does. `audit fetch` downloads nothing for what that one is asked.
func (r *Resolver) Unrecorded() *Resolver {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unrecorded == nil {
		r.unrecorded = r.Afresh(r.Pins...)
	}
	return r.unrecorded
}

// Open returns the first of the alternatives that is to be had. Otherwise it says why not.
func (r *Resolver) Open(alternatives ...Request) (*Content, *Missing) {
	r.Ask(alternatives...)
	return r.Peek(alternatives...)
}

// Peek is Open for a remote that may turn out not to be needed. It does not count as asking.
func (r *Resolver) Peek(alternatives ...Request) (*Content, *Missing) {
	if r == nil {
		return nil, &Missing{Request: alternatives[0], Cause: errNotPinned}
	}
	for _, request := range alternatives {
		if content := r.StandIn(request); content != nil {
			return content, nil
		}
	}
	request := alternatives[max(slices.IndexFunc(alternatives, r.isPinned), 0)]
	content, err := r.fetched.Get(request, func() (*Content, error) { return r.load(request) })
	if err == nil {
		return content, nil
	}
	missing, ofSubmodule := errors.AsType[*Missing](err)
	if !ofSubmodule {
		missing = &Missing{Request: alternatives[0], Cause: err, command: r.Command}
	}
	return nil, missing
}

// Knows reports whether a request has a stand-in or a pin. It does not count as asking, so `audit fetch` downloads nothing
// for it. It does not look in the cache either, since the lock would then differ from one machine to the next.
func (r *Resolver) Knows(request Request) bool {
	if r == nil {
		return false
	}
	return r.StandIn(request) != nil || r.isPinned(request)
}

// StandIn returns nil unless the user named a copy of a remote. It does not count as asking.
func (r *Resolver) StandIn(request Request) *Content {
	if r == nil {
		return nil
	}
	return r.standIns.Get(request, func() *Content { return findStandIn(r.StandIns, request) })
}

// OpenReference is Open for a reference. It also returns the absolute path that the reference names in the content.
func (r *Resolver) OpenReference(reference Reference) (*Content, string, *Missing) {
	content, missing := r.Open(reference.Requests...)
	switch {
	case missing != nil:
		return nil, "", missing
	case content.Request.Kind == File:
		return content, content.Path, nil
	}
	return content, filepath.Join(content.Path, filepath.FromSlash(reference.Within)), nil
}

// Ask has `audit fetch` download a remote, unless it has a stand-in.
func (r *Resolver) Ask(alternatives ...Request) {
	if r == nil || slices.ContainsFunc(alternatives, func(request Request) bool { return r.StandIn(request) != nil }) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.asked == nil {
		r.asked = map[string][]Request{}
	}
	r.asked[fmt.Sprintf("%s %#v", alternatives[0].ID(), alternatives)] = alternatives
}

// Asked returns what has been opened, or tried, that has no stand-in. Each item holds the alternatives of one Open. Several
// may have the same ID, since that is shared by all spellings of a URL.
func (r *Resolver) Asked() [][]Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	var asked [][]Request
	for _, key := range slices.Sorted(maps.Keys(r.asked)) {
		asked = append(asked, r.asked[key])
	}
	return asked
}

func (r *Resolver) isPinned(request Request) bool {
	_, found := r.Pin(request)
	return found
}

// Pin returns what a request resolves to.
func (r *Resolver) Pin(request Request) (Pin, bool) {
	for _, pins := range r.Pins {
		if pin, found := pins(request); found {
			return pin, true
		}
	}
	return Pin{}, false
}

var errNotPinned = errors.New("has not been fetched")

// notCached words why the cache cannot give what is pinned.
func notCached(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNoCache) {
		return errors.New("is pinned, but is not in the cache")
	}
	return fmt.Errorf("cannot be read from the cache: %w", err)
}

// label starts the report paths of what was fetched.
func label(request Request, pin Pin) string {
	return request.Key() + "@" + cmp.Or(pin.Version, request.Revision.Text)
}
