package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

func textsOf(lines []line) []string {
	var texts []string
	for _, l := range lines {
		texts = append(texts, l.text)
	}
	return texts
}

// apply patches lines strictly: each hunk must stand where its header says, on both sides.
func apply(t *testing.T, before []string, hunks string) []string {
	t.Helper()
	var after []string
	at := 0
	for l := range strings.Lines(hunks) {
		sign, text := l[0], strings.TrimSuffix(l[1:], "\n")
		if sign == '@' {
			var from, removed, to, added int
			if _, err := fmt.Sscanf(l, "@@ -%d,%d +%d,%d @@", &from, &removed, &to, &added); err != nil {
				t.Fatal(err)
			}
			start := from - min(removed, 1)
			after, at = append(after, before[at:start]...), start
			if len(after) != to-min(added, 1) {
				t.Fatalf("%q follows %d lines", l, len(after))
			}
			continue
		}
		if sign != '+' {
			if before[at] != text {
				t.Fatalf("line %d is %q, and the diff has %q", at+1, before[at], text)
			}
			at++
		}
		if sign != '-' {
			after = append(after, text)
		}
	}
	return append(after, before[at:]...)
}

func TestHunksTurnOneSideIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var before, after []line
		words := 1 + random.IntN(60)
		for range random.IntN(80) {
			l := line{text: fmt.Sprint("line ", random.IntN(words))}
			if random.IntN(10) > 0 {
				before = append(before, l)
			}
			if random.IntN(10) > 0 {
				after = append(after, l)
			}
		}
		hunks, _ := unified(before, after)
		if got := apply(t, textsOf(before), hunks); !slices.Equal(got, textsOf(after)) {
			t.Fatalf("got %q, want %q, from\n%s", got, textsOf(after), hunks)
		}
	}
}

func TestManyEditsStayApart(t *testing.T) {
	var before []line
	for i := range 5000 {
		before = append(before, line{text: fmt.Sprint("line ", i)})
	}
	after := slices.Clone(before)
	for i := 5; i < len(after); i += 10 {
		after[i].text += " edited"
	}
	if hunks, _ := unified(before, after); strings.Count(hunks, "\n-") != 500 {
		t.Errorf("%d lines are removed, want 500", strings.Count(hunks, "\n-"))
	}
}

func TestLinesReadBackAsTheValue(t *testing.T) {
	parse := func(text string) manifest.Value {
		v, err := document.ParseValue("", []byte(text))
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		return v
	}
	want := parse(`{"z": [[1, [true]], [], {}, null, {"b": "x\ny", "a": ["p\nq\n"]}], "on": "yes", "1": "1.0", "a: b": "#c", "empty": "",
		"texts": ["false", "a \n\tb\n\n", " indented\nless\n", "\n", "\nlate", "- x", "null", "1e3", "Infinity", "trailing "]}`)
	text := strings.Join(textsOf(linesOf(want)), "\n") + "\n"
	if got := parse(text); !got.Equal(want) {
		t.Errorf("read back %s from\n%s", got, text)
	}
}
