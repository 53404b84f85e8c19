package manifest

import "testing"

func TestWithoutSecrets(t *testing.T) {
	const r = `"<redacted>"`
	for written, want := range map[string]string{
		`{"kind":"Secret","type":"a","metadata":{"name":"n","labels":{"l":"x"}},"data":{"a":{"x":null}},"stringData":"x"}`: `{"kind":"Secret","type":` + r + `,"metadata":{"name":"n","labels":{"l":` + r + `}},"data":{"a":` + r + `},"stringData":` + r + `}`,
		`{"kind":"Secrt","spec":{"a":[1]}}`:                           `{"kind":"Secrt","spec":{"a":[` + r + `]}}`,
		`{"kind":"Thing","string_data":{"a":"x"}}`:                    `{"kind":"Thing","string_data":{"a":` + r + `}}`,
		`{"apiVersion":"v1","kind":"Password","data":{"a":"x"}}`:      `{"apiVersion":"v1","kind":"Password","data":{"a":` + r + `}}`,
		`{"items":[{"Kind":"secret","data":{"a":"x"}}]}`:              `{"items":[{"Kind":` + r + `,"data":{"a":` + r + `}}]}`,
		`{"annotations":{"` + LastApplied + `":"kind: Secret"}}`:      `{"annotations":{"` + LastApplied + `":` + r + `}}`,
		`{"apiVersion":"v1","kind":"ConfigMap","data":{"a":"kept"}}`:  ``,
		`{"kind":"Gateway","refs":[{"kind":"Secret","name":"kept"}]}`: ``,
	} {
		if want == "" {
			want = written
		}
		if got := NewObject(parse(t, written), nil).WithoutSecrets(); !got.Equal(parse(t, want)) {
			t.Errorf("%s gives %s", written, got)
		}
	}
}

func TestNear(t *testing.T) {
	for _, c := range []struct {
		written, known string
		want           bool
	}{
		{"SECRET", "Secret", true}, {"Secrets", "Secret", true}, {"Secrt", "Secret", true}, {"Secert", "Secret", true},
		{"Sacret", "Secret", true}, {"string-data", "stringData", true}, {"POD", "Pod", true},
		{"Pods", "Pod", false}, {"Secrte5", "Secret", false}, {"SecretStore", "Secret", false}, {"", "Secret", false},
	} {
		if got := Near(c.written, c.known); got != c.want {
			t.Errorf("Near(%q, %q) is %v", c.written, c.known, got)
		}
	}
}
