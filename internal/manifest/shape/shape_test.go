package shape

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

func value(t *testing.T, text string) manifest.Value {
	t.Helper()
	v, err := document.ParseValue("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestRead(t *testing.T) {
	s, err := Parse(value(t, `{replicas: count, surge: count-or-percent, class: name, size: bytes,
		containers+: [{name!: text, resources!: {requests!: {"*": quantity}, "?": unknown}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	const blank = `{"name":"","resources":{"requests":{}}}`
	for _, c := range []struct {
		in, out string
		remarks []string
	}{
		{`{containers: [{}], replicas: 3.0, other: 1, class: "${C}", size: 1.5}`,
			`{"containers":[` + blank + `],"replicas":3,"class":"${C}","size":"2"}`, nil},
		{`{containers: [{resources: {requests: {cpu: 0.0001, memory: null}}}], replicas: null, surge: 25%}`,
			`{"containers":[{"resources":{"requests":{"cpu":"1m"}},"name":""}],"surge":"25%"}`, nil},
		{`{containers: nginx}`, `{"containers":[]}`, []string{`invalid containers "nginx"`}},
		{`{containers: []}`, `{"containers":[]}`, []string{`missing containers a list`}},
		{`{containers: [null, a], replicas: "3", surge: "5"}`, `{"containers":[` + blank + `,` + blank + `]}`,
			[]string{`invalid containers[0] null`, `invalid containers[1] "a"`, `invalid replicas "3"`, `invalid surge "5"`}},
		{`{containers: [{}], replicas: 2147483648, size: -1}`, `{"containers":[` + blank + `]}`,
			[]string{`invalid replicas 2147483648`, `invalid size -1`}},
		{`{containers: [{}], replicas: "${N}", class: "<pending: x>", size: "ENC[AES256_GCM,data:x]"}`, `{"containers":[` + blank + `]}`,
			[]string{`placeholder replicas "${N}"`, `pending class "<pending: x>"`, `placeholder size encrypted`}},
		{`{containers: [{resources: {requests: {"${GPU}": 1}}}]}`, `{"containers":[{"resources":{"requests":{}},"name":""}]}`,
			[]string{`placeholder containers[0].resources.requests.${GPU} "${GPU}"`}},
		{`{containers: [{name: a, resources: {Requests: {}, requests: {cpu: 1Gi, memory: 512m}}}]}`,
			`{"containers":[{"name":"a","resources":{"requests":{"cpu":"1Gi","memory":"512m"}}}]}`,
			[]string{
				`unknown-field containers[0].resources.Requests a mapping`,
				`huge-cpu containers[0].resources.requests.cpu "1Gi"`, `millibytes containers[0].resources.requests.memory "512m"`,
			}},
	} {
		got := s.Read(value(t, c.in))
		var remarks []string
		for _, r := range append(got.Problems, got.Oddities...) {
			remarks = append(remarks, fmt.Sprint(r.Code, " ", r.Field, " ", r.Found))
		}
		if diff := cmp.Diff(c.out, got.Value.String()) + cmp.Diff(c.remarks, remarks); diff != "" {
			t.Errorf("%s:\n%s", c.in, diff)
		}
	}
}

func TestParseRefusesAnUnknownType(t *testing.T) {
	if _, err := Parse(value(t, `{a: [integer]}`)); err == nil {
		t.Error("no error")
	}
}
