package main

import (
	"strings"
	"testing"
)

func TestSummary(t *testing.T) {
	const events = `{"Action": "output", "Test": "A", "Output": "quiet\n"} {"Action": "pass", "Test": "A"}
{"Action": "output", "Test": "B", "Output": "b_test.go:1: wrong\n"} {"Action": "fail", "Test": "B"}
{"Action": "output", "Test": "D", "Output": "d_test.go:1: skipped: needs helm\n"} {"Action": "skip", "Test": "D"}
{"Action": "output", "Test": "C", "Output": "c_test.go:9: skipped: needs helm\n"} {"Action": "skip", "Test": "C"}
{"Action": "output", "Output": "FAIL pkg\n"} {"Action": "fail"}`
	const want = "b_test.go:1: wrong\nFAIL pkg\nskipped 2, such as C: needs helm\n1 passed, 1 failed, 2 skipped\n"
	var got strings.Builder
	if summarise(strings.NewReader(events), &got); got.String() != want {
		t.Errorf("got %q", &got)
	}
}
