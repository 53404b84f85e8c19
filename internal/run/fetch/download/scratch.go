package download

import (
	"cmp"
	"os"
	"sync"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// scratch holds the temporary files of a run.
type scratch struct {
	mu    sync.Mutex
	files []*os.File
}

func (s *scratch) file(cache remote.Cache) (*os.File, error) {
	dir, err := cache.TempDir()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "index")
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = append(s.files, file)
	return file, nil
}

func (s *scratch) remove() {
	for _, file := range s.files {
		_ = cmp.Or(file.Close(), os.Remove(file.Name())) // What stays is swept by a later run.
	}
}
