package policy

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// MaxMemory is what one evaluation may hold, in bytes.
	MaxMemory = 256 << 20
	// ObjectsPerLimit is the number of objects for each of which an input gets the time and the memory once more.
	ObjectsPerLimit = 500
	// MaxStops is how many rules may pass a limit before none is run any more. With it, time-outs cost a run at most
	// that many limits, whatever the number of objects and rules.
	MaxStops = 3

	watchInterval = 20 * time.Millisecond
)

// budget is the limits of one evaluation.
type budget struct {
	start        time.Time
	time         time.Duration
	heap, memory uint64
}

func newBudget(timeout time.Duration, objects int) budget {
	times := 1 + objects/ObjectsPerLimit
	return budget{start: time.Now(), time: timeout * time.Duration(times), heap: heapSize(), memory: MaxMemory * uint64(times)}
}

func (b budget) check() error {
	if time.Since(b.start) > b.time {
		return fmt.Errorf("passed the time limit of %s", b.time)
	}
	// Go has no account by goroutine, so the heap's growth stands in. Garbage must not count.
	if heapSize() > b.heap+b.memory+b.memory/4 {
		if runtime.GC(); heapSize() > b.heap+b.memory {
			return fmt.Errorf("passed the memory limit of %d MiB", b.memory>>20)
		}
	}
	return nil
}

func heapSize() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

// Stop is a rule that passed a limit, and has not been run since.
type Stop struct {
	Rule  *Rule
	Input Input
	Err   error
}

type stops struct {
	mu   sync.Mutex
	list []Stop
	all  atomic.Bool
}

func (s *stops) add(job Job, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if job.Rule != nil && !job.Rule.stopped.Swap(true) {
		s.list = append(s.list, Stop{job.Rule, *job.Input, err})
		s.all.Store(len(s.list) >= MaxStops)
	}
}

func (s *stops) bar(rule *Rule) bool { return rule != nil && (rule.stopped.Load() || s.all.Load()) }

// Stops returns the rules that have passed a limit, on any target. From MaxStops on, no rule is run.
func (s *Set) Stops() []Stop {
	s.stops.mu.Lock()
	defer s.stops.mu.Unlock()
	return slices.Clone(s.stops.list)
}
