package manifest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parse(t *testing.T, text string) Value {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var x any
	if err := decoder.Decode(&x); err != nil {
		t.Fatal(err)
	}
	v, err := ValueOf(x)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestValueRoundTripsThroughJSON(t *testing.T) {
	for _, text := range []string{
		`null`, `true`, `9007199254740993`, `""`, `[]`, `{}`,
		`{"a":[1,{"b":null},[]],"c":"` + strings.Repeat("x", 70000) + `","d":1.5}`,
	} {
		if got := parse(t, text).String(); got != text {
			t.Errorf("got %.80s, want %.80s", got, text)
		}
	}
}

func TestLookups(t *testing.T) {
	v := parse(t, `{"spec":{"items":[{"n":1},{"n":2}],"none":null}}`)
	if n, ok := v.At(Path{"spec", "items", 1, "n"}).Int(); n != 2 || !ok {
		t.Errorf("got %d, %v", n, ok)
	}
	for path, want := range map[*Path]Kind{
		{"spec", "none"}: Null, {"spec", "other"}: Absent, {"spec", "items", 2}: Absent, {"spec", 0}: Absent,
	} {
		if got := v.At(*path).Kind(); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	want := map[string]any{"n": int64(1)}
	if diff := cmp.Diff(want, v.Get("spec", "items").Index(0).Any()); diff != "" {
		t.Error(diff)
	}
}

func TestEqualIgnoresKeyOrderAndWrittenForm(t *testing.T) {
	var b Builder
	m := b.Open(Map)
	b.Key("z")
	b.Scalar(Number, "1.3", "1.30")
	b.Key("a")
	b.Value(parse(t, `[1,2]`))
	b.Close(m)
	v := b.Finish()
	if got := v.Get("z").Written(); got != "1.30" {
		t.Errorf("written form is %q", got)
	}
	for text, want := range map[string]bool{
		`{"a":[1,2],"z":1.3}`: true, `{"a":[2,1],"z":1.3}`: false, `{"a":[1,2],"z":"1.3"}`: false, `{"a":[1,2],"y":1.3}`: false,
	} {
		if v.Equal(parse(t, text)) != want {
			t.Errorf("Equal(%s) is not %v", text, want)
		}
	}
}

func TestWith(t *testing.T) {
	v := parse(t, `{"a":[{"b":1},2]}`)
	for want, got := range map[string]Value{
		`{"a":[{"b":"x"},2]}`:             v.With(Path{"a", 0, "b"}, StringValue("x")),
		`{"a":[{"b":1},2],"c":{"d":"x"}}`: v.With(Path{"c", "d"}, StringValue("x")),
		`{"a":[2]}`:                       v.With(Path{"a", 0}, Value{}),
		`{"a":[{"b":1},2]}`:               v.With(Path{"c", "d"}, Value{}),
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPathString(t *testing.T) {
	if got := (Path{"spec", "hard", "requests.cpu", 0, "x"}).String(); got != "spec.hard[requests.cpu][0].x" {
		t.Error(got)
	}
}
