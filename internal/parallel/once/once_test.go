package once

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEachKeyIsComputedOnce(t *testing.T) {
	const keys = 3
	var squares Map[int, int]
	var calls atomic.Int64
	var wg sync.WaitGroup
	for i := range 100 {
		key := i % keys
		wg.Go(func() {
			if got := squares.Get(key, func() int { calls.Add(1); return key * key }); got != key*key {
				t.Errorf("%d gives %d", key, got)
			}
		})
	}
	if wg.Wait(); calls.Load() != keys {
		t.Errorf("%d computations for %d keys", calls.Load(), keys)
	}
}

func TestAnErrorIsKept(t *testing.T) {
	var results Results[string, int]
	broken := errors.New("broken")
	for _, returned := range []error{broken, nil} {
		if _, err := results.Get("key", func() (int, error) { return 0, returned }); !errors.Is(err, broken) {
			t.Errorf("got %v, want the first error", err)
		}
	}
}
