// Package parallel runs independent steps on a bounded number of goroutines.
package parallel

import (
	"sync"
	"sync/atomic"
)

// For calls step(0) to step(n-1) on at most the given number of workers, and returns when all are done.
// Steps that store their result by index give the same outcome whatever the number of workers.
func For(workers, n int, step func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			step(i)
		}
	}
	var others sync.WaitGroup
	for range min(workers, n) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
