package fetch

import (
	"fmt"
	"sync"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// progress words how far the downloads are. It is safe for concurrent use.
type progress struct {
	// show may be nil.
	show func(status string)

	mu          sync.Mutex
	done, total int
	// received holds the bytes that have come for each request, and bytes their sum.
	received map[remote.Request]int64
	bytes    int64
}

func (p *progress) expect(remotes int) { p.change(func() { p.total += remotes }) }

func (p *progress) finishOne() { p.change(func() { p.done++ }) }

// receive is told how many bytes have come for a request so far.
func (p *progress) receive(request remote.Request, bytes int64) {
	p.change(func() {
		p.bytes += max(bytes-p.received[request], 0)
		p.received[request] = bytes
	})
}

func (p *progress) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
	if p.show != nil {
		p.show(fmt.Sprintf("fetching: %d of %d remotes, %.1f MiB", p.done, p.total, float64(p.bytes)/(1<<20)))
	}
}
