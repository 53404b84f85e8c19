package cli

import "testing"

func TestGCPercentGivesTheSameRoomAtEverySize(t *testing.T) {
	for live, want := range map[uint64]int{0: 1240, 4 << 20: 1240, 48 << 20: 140, 480 << 20: 50, 1 << 40: 40} {
		if got := gcPercent(live, gcFixed); got != want {
			t.Errorf("with %d MiB live: got %d%%, want %d%%", live>>20, got, want)
		}
	}
}
