// Package parallel spreads work over the processors.
//
// Loops nest: targets hold charts, and namespaces hold objects. So For only starts goroutines, and the process has one
// limiter, which Leaf takes around work that starts no other and waits for none.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls step(0) to step(n-1) on at most the given number of goroutines, and returns when all are done.
// Steps that store their result by index give the same outcome whatever that number.
func For(goroutines, n int, step func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			step(i)
		}
	}
	var others sync.WaitGroup
	for range min(goroutines, n) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

var limiter = make(chan struct{}, runtime.GOMAXPROCS(0)) //nolint:gochecknoglobals // The processors are the process's.

// Leaf does work once a processor is free. The work must not call Leaf, or it could wait for itself.
func Leaf(work func()) {
	limiter <- struct{}{}
	defer func() { <-limiter }()
	work()
}
