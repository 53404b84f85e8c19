package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// The heap grows by a fixed amount and a share of what is live between collections. One percentage cannot suit both
// ends: a small run would collect all the time, or a large one take gigabytes.
const (
	gcFixed = 48 << 20
	gcShare = 40
	// gcInterval is far less than it takes to allocate gcFixed.
	gcInterval = 10 * time.Millisecond
	// smallestHeap is what Go applies the percentage to while less is live.
	smallestHeap = 4 << 20
)

// tuneGC keeps the collector's percentage in step with the live heap until ctx ends, unless the user has set GOGC. A
// ballast would need no watching, but now and then the runtime clears one, and it then takes real memory.
func tuneGC(ctx context.Context, auditsTwice bool) {
	if os.Getenv("GOGC") != "" {
		return
	}
	fixed := uint64(gcFixed)
	if auditsTwice {
		// Two audits make twice the garbage and hold twice as much, which would be four times the collecting.
		fixed *= 2
	}
	current := gcPercent(0, fixed)
	debug.SetGCPercent(current)
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for ticks := time.Tick(gcInterval); ctx.Err() == nil; <-ticks {
			metrics.Read(live)
			if next := gcPercent(live[0].Value.Uint64(), fixed); next != current {
				current = next
				debug.SetGCPercent(current)
			}
		}
	}()
}

func gcPercent(live, fixed uint64) int { return gcShare + int(100*fixed/max(live, smallestHeap)) }
