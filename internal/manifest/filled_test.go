package manifest

import "testing"

func TestConcealerKnowsHowMessagesQuote(t *testing.T) {
	concealer := Concealer(&Object{FilledSecrets: []string{`a"b<c>&d`}})
	for _, quoted := range []string{`a"b<c>&d`, `a\"b<c>&d`, `a\"b\u003cc\u003e\u0026d`} {
		if got, want := concealer.Replace("is "+quoted+"."), "is "+Redacted+"."; got != want {
			t.Errorf("%s gives %q, want %q", quoted, got, want)
		}
	}
}
