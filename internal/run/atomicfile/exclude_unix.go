//go:build unix

package atomicfile

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

// Exclude waits until no other process is between reading and replacing a file of a directory, and keeps others out until
// release is called. It leaves no file behind, even if the process is killed. Where the file system has no such locks,
// or one is held for long, it gives up: a write is still whole then, but may undo another's.
func Exclude(ctx context.Context, dir string) (release func()) {
	const patience, interval = 10 * time.Second, 10 * time.Millisecond
	handle, err := os.Open(dir)
	if err != nil {
		return func() {}
	}
	for start := time.Now(); ctx.Err() == nil && time.Since(start) < patience; time.Sleep(interval) {
		if err := syscall.Flock(int(handle.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
			break
		}
	}
	return func() { _ = handle.Close() } // Closing it releases the lock.
}
