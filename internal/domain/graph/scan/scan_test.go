package scan

import (
	"fmt"
	"strings"
	"testing"
)

func syntaxes() map[string]Syntax {
	return map[string]Syntax{"R": {}, "G": {QuotedDeferral: true}, "X": {SingleQuotes: true, Deferral: true}}
}

func TestSplit(t *testing.T) {
	for _, test := range []struct{ syntax, text, want string }{
		{"R", "", ""},
		{"R", "a$ {b}", "T<a$ {b}>"},
		{"R", "${a}", "E<a>"},
		{"R", "x${{1: {2: 3}}}y${b}\n", "T<x>E<{1: {2: 3}}>T<y>E<b>T<\n>"},
		{"R", `${"}\"${"}`, `E<"}\"${">`},
		{"R", `${'}'}`, `E<'>T<'}>`},
		{"X", `${'}"'}`, `E<'}"'>`},
		{"R", "${a + ${b}}", "N<${a + ${b}}>"},
		{"R", `${'${e}'}`, `N<${'${e}'}>`},
		{"G", `${'${e}'}`, `E<'${e}'>?`},
		{"G", `${'{'}${e`, `N<${'{'}${e>`},
		{"X", `${'${e}'}`, `E<'${e}'>`},
		{"R", "$${a}", "T<$>E<a>"},
		{"X", "$${a}$$${b}", "D<${a}>D<$${b}>"},
		{"X", "${a}$${'}'}", "E<a>D<${'}'}>"},
		{"X", "${${a}}", "D<${a}>?"},
		{"X", "${${a} + 1}", "N<${${a} + 1}>"},
		{"R", `${" ${a}`, `U<${>T<" >E<a>`},
		{"X", "$${a", "T<$>U<${>T<a>"},
		{"X", strings.Repeat("$${", 34), strings.Repeat("T<$>U<${>", 32) + "T<$>A<${$${>"},
	} {
		var got strings.Builder
		for _, part := range syntaxes()[test.syntax].Split(test.text) {
			fmt.Fprintf(&got, "%c<%s>", "TEDUNA"[part.Kind], part.Content)
			if part.Unsettled {
				got.WriteString("?")
			}
		}
		if got.String() != test.want {
			t.Errorf("%s: %q gives %s, want %s", test.syntax, test.text, &got, test.want)
		}
	}
}

// FuzzSplit checks that the parts cover the string exactly, and that an expression on its own is found again.
func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"a${b}c", `${"\"}"}`, "$$${a}", "${${a}}", "${'${a}'}", "${'{'}${0", "${{", `${'\`, "é${é}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for name, syntax := range syntaxes() {
			end := 0
			for _, part := range syntax.Split(text) {
				if part.Start != end || part.End <= end || part.At < part.Start || !strings.HasPrefix(text[part.At:part.End], part.Content) {
					t.Fatalf("%s: %+v does not follow offset %d", name, part, end)
				}
				if end = part.End; part.Kind == Expression && !Standalone(syntax.Split("${"+part.Content+"}")) {
					t.Fatalf("%s: %q is not an expression on its own", name, part.Content)
				}
			}
			if end != len(text) {
				t.Fatalf("%s: the parts end at %d of %d", name, end, len(text))
			}
		}
	})
}
