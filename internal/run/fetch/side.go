package fetch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// maxRounds bounds a chain of remotes that name each other.
const maxRounds = 10

// waiting bounds the remotes that are being fetched or wait for the downloader. It is well above the downloader's own
// bound, so that one busy host does not hold up the others.
const waiting = 64

var (
	errNotLocked = errors.New("it is not in the lock, and --locked adds nothing; run audit fetch and commit the lock")
	errTooDeep   = fmt.Errorf("it is at the end of a chain of more than %d remotes that name each other", maxRounds)
)

// An ask holds the alternatives for one remote, in the order in which they are tried.
type ask = []remote.Request

func keyOf(a ask) string { return fmt.Sprintf("%#v", a) }

// A side is the fetch for today's inputs, or for the base's.
type side struct {
	*downloads
	job *run.Job
	// stored gives the pins from before this run. Fixed gives those among them that may not move, and may be nil.
	stored, fixed pins
	isLocked      bool

	// needs is the last reading of the inputs, and places holds the missing remotes of every reading.
	needs  run.Needs
	places []run.Place
	// outcomes holds, by keyOf, why each ask that was tried failed, or nil.
	outcomes map[string]error
	// turns lets the spellings of one request agree on one pin.
	turns once.Map[remote.ID, *sync.Mutex]
	// settled holds the remote.Pin of each remote.ID that this run has decided on.
	settled sync.Map
}

// pin returns what a request resolves to, as far as that is decided.
func (s *side) pin(request remote.Request) (remote.Pin, bool) {
	if pin, found := s.settled.Load(request.ID()); found {
		return pin.(remote.Pin), true
	}
	if s.fixed == nil {
		return remote.Pin{}, false
	}
	return s.fixed(request)
}

func (s *side) isPinned(request remote.Request) bool {
	_, found := s.pin(request)
	return found
}

// follow reads the inputs and fetches what they ask for, in rounds, until a reading finds nothing more.
func (s *side) follow(ctx context.Context) error {
	s.outcomes = map[string]error{}
	for round := 1; ; round++ {
		var err error
		if s.needs, err = s.job.Needs(ctx, s.pin); err != nil {
			return err
		}
		s.places = append(s.places, s.needs.Missing...)
		fresh := slices.DeleteFunc(slices.Clone(s.needs.Asked), func(a ask) bool {
			_, wasTried := s.outcomes[keyOf(a)]
			return wasTried
		})
		if len(s.needs.Missing) > 0 && len(fresh) > 0 {
			if _, err := s.cache.TempDir(); err != nil {
				return fmt.Errorf("write to the cache: %w", err)
			}
		}
		isLast := round > maxRounds
		gainedAny := s.fetchAll(ctx, fresh, isLast)
		if err := context.Cause(ctx); err != nil || !gainedAny || isLast {
			return err
		}
	}
}

// fetchAll reports whether the last reading may have missed something that is at hand now. After the last round, only what
// is pinned and cached is to be had.
func (s *side) fetchAll(ctx context.Context, asks []ask, onlyCached bool) (gainedAny bool) {
	// A pin for either alternative decides, as it does in an audit. That is settled before any download adds one.
	pinnedAt := make([]int, len(asks))
	for i, a := range asks {
		pinnedAt[i] = slices.IndexFunc(a, s.isPinned)
	}
	downloadedBefore := s.downloaded()
	errs := make([]error, len(asks))
	s.progress.expect(len(asks))
	parallel.For(waiting, len(asks), func(i int) {
		defer s.progress.finishOne()
		candidates := asks[i]
		if k := pinnedAt[i]; k >= 0 {
			candidates = candidates[k : k+1]
		}
		if pin, isPinned := s.pin(candidates[0]); onlyCached && (!isPinned || !s.isCached(candidates[0], pin)) {
			errs[i] = errTooDeep
			return
		}
		errs[i] = s.fetchFirst(ctx, candidates)
	})
	for i, a := range asks {
		s.outcomes[keyOf(a)] = errs[i]
		if errs[i] != nil {
			s.keepStoredPin(a)
		}
		gainedAny = gainedAny || pinnedAt[i] < 0 && slices.ContainsFunc(a, s.isPinned)
	}
	// Another process may have filled the cache since the reading.
	filledMeanwhile := len(s.needs.Missing) > 0 && slices.Contains(errs, nil)
	return gainedAny || filledMeanwhile || s.downloaded() > downloadedBefore
}

// fetchFirst fetches the first of the alternatives that is to be had.
func (s *side) fetchFirst(ctx context.Context, a ask) error {
	var failed error
	for i, request := range a {
		err := s.fetch(ctx, request, i < len(a)-1)
		switch {
		case err == nil || len(a) == 1 || errors.Is(err, errNotLocked):
			return err
		case failed == nil:
			failed = fmt.Errorf("as a file, %w", err)
		default:
			failed = fmt.Errorf("%w; as a git repository, %w", failed, err)
		}
	}
	return failed
}

// fetch makes sure that the cache has one request. If it is only a guess that this is a file, its text decides.
func (s *side) fetch(ctx context.Context, request remote.Request, isGuess bool) error {
	turn := s.turns.Get(request.ID(), func() *sync.Mutex { return &sync.Mutex{} })
	turn.Lock()
	defer turn.Unlock()
	pin, isPinned := s.pin(request)
	if !isPinned && s.isLocked {
		return errNotLocked
	}
	pin, err := s.get(ctx, wanted{request, pin, isGuess})
	if err == nil {
		s.settled.Store(request.ID(), pin)
	}
	return err
}

// keepStoredPin falls back on the pin from before, for an ask that could not be resolved again.
func (s *side) keepStoredPin(a ask) {
	for _, request := range a {
		if pin, found := s.stored(request); found && !slices.ContainsFunc(a, s.isPinned) {
			s.settled.Store(request.ID(), pin)
		}
	}
}

// chosen returns the alternative that an audit will open, for each ask of the last reading that has a pin.
func (s *side) chosen() []remote.Request {
	var requests []remote.Request
	for _, a := range s.needs.Asked {
		if i := slices.IndexFunc(a, s.isPinned); i >= 0 {
			requests = append(requests, a[i])
		}
	}
	return requests
}

// used returns the pins that the inputs need.
func (s *side) used() remote.Lock {
	used := remote.Lock{}
	for _, request := range s.chosen() {
		used[request.ID()], _ = s.pin(request)
	}
	return used
}

// isOutranked reports whether a request is an alternative that lost to a later one. Its old pin would win in an audit.
func (s *side) isOutranked(id remote.ID) bool {
	return slices.ContainsFunc(s.needs.Asked, func(a ask) bool {
		return slices.IndexFunc(a, s.isPinned) > 0 && a[0].ID() == id
	})
}
