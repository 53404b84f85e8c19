package manifest

import "testing"

func TestWithoutSecrets(t *testing.T) {
	got := parse(t, `{"items":[
		{"data":{"a":"kept"},"kind":"ConfigMap"},
		{"data":{"a":"x"},"kind":"Secret","metadata":{"annotations":{"`+lastApplied+`":"{\"kind\":\"Secret\"}"}},"stringData":"x"}]}`)
	want := parse(t, `{"items":[
		{"data":{"a":"kept"},"kind":"ConfigMap"},
		{"data":{"a":"<redacted>"},"kind":"Secret","metadata":{"annotations":{"`+lastApplied+`":"<redacted>"}},"stringData":"<redacted>"}]}`)
	if !got.WithoutSecrets().Equal(want) {
		t.Errorf("got %s", got.WithoutSecrets())
	}
}

func TestWithoutSecretsHidesCopiesInAnnotations(t *testing.T) {
	got := parse(t, `{"kind":"Secret","metadata":{"annotations":{
		"kapp.k14s.io/original":"{\"data\":{\"a\":\"x\"}}","`+lastApplied+`":"x","owner":"kept"}}}`)
	want := parse(t, `{"kind":"Secret","metadata":{"annotations":{
		"kapp.k14s.io/original":"<redacted>","`+lastApplied+`":"<redacted>","owner":"kept"}}}`)
	if !got.WithoutSecrets().Equal(want) {
		t.Errorf("got %s", got.WithoutSecrets())
	}
}
