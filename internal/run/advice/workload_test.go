package advice

import "testing"

func TestLargestFindsTheAnswerFromAnyGuess(t *testing.T) {
	const most = 40
	for answer := range int64(most + 1) {
		for guess := int64(-1); guess <= most+1; guess++ {
			tests := 0
			got := largest(most, guess, func(n int64) bool {
				tests++
				return n <= answer
			})
			if got != answer {
				t.Fatalf("guess %d: got %d, want %d", guess, got, answer)
			}
			if isNear := guess >= 1 && guess <= most && guess >= answer-1 && guess <= answer+1; isNear && tests > 3 {
				t.Errorf("guess %d: %d tests for the answer %d", guess, tests, answer)
			}
		}
	}
}
