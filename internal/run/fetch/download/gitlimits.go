package download

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// watchSize counts what git writes to the repository as downloaded, since git has no limit of its own. The context ends
// when a limit is passed, and stop then says which.
func (g *git) watchSize(ctx context.Context, alive func()) (watched context.Context, stop func() error) {
	const interval = 100 * time.Millisecond
	watched, cancel := context.WithCancel(ctx)
	start := sizeOf(g.dir)
	counted := start
	measure := func() error {
		size := max(sizeOf(g.dir), counted)
		grown := size - counted
		counted = size
		if grown > 0 {
			alive()
		}
		if size-start > remote.MaxUnpacked {
			return fmt.Errorf("it is larger than the limit of %d MiB", remote.MaxUnpacked>>20)
		}
		return g.spend(grown)
	}
	result := make(chan error)
	go func() {
		var err error
		for err == nil && watched.Err() == nil {
			select {
			case <-time.After(interval):
			case <-watched.Done():
			}
			err = measure()
		}
		cancel()
		result <- err
	}()
	return watched, func() error {
		cancel()
		return <-result
	}
}

// sizeOf adds up the files in a directory. git renames and removes them meanwhile, so errors are expected.
func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

const maxListingSize = 64 << 20

// limitListing bounds a list that git prints and that is kept in memory.
func limitListing(out io.Reader, noun string) io.Reader {
	return &listing{io.LimitedReader{R: out, N: maxListingSize}, noun}
}

type listing struct {
	limited io.LimitedReader
	noun    string
}

func (l *listing) Read(buffer []byte) (int, error) {
	if l.limited.N == 0 {
		return 0, fmt.Errorf("the list of its %s is larger than the limit of %d MiB", l.noun, maxListingSize>>20)
	}
	return l.limited.Read(buffer)
}
