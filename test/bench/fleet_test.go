//go:build unix

package bench

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

// auditFleet is the command that audits a generated fleet, checked against the generator's sums.
func auditFleet(b *testing.B, name, dir string, flags ...string) command {
	b.Helper()
	return command{
		name:  name,
		dir:   dir,
		args:  slices.Concat([]string{testenv.Binary(b), "--format", "json"}, flags, []string{"."}),
		check: func(b *testing.B, stdout []byte) { checkFleet(b, dir, stdout) },
	}
}

func checkFleet(b *testing.B, dir string, stdout []byte) {
	b.Helper()
	var want struct {
		OverQuota  []string
		Namespaces map[string]struct{ Total, Ceiling, Peak finding.Amounts }
	}
	var got finding.Report
	text, err := os.ReadFile(dir + ".expected.json")
	if err == nil {
		err = json.Unmarshal(text, &want)
	}
	if err == nil {
		err = json.Unmarshal(stdout, &got)
	}
	if err != nil {
		b.Fatal(err)
	}
	if len(got.Reservations) != len(want.Namespaces) {
		b.Fatalf("%d namespaces, want %d", len(got.Reservations), len(want.Namespaces))
	}
	for _, row := range got.Reservations {
		sums := want.Namespaces[row.Namespace]
		for _, pair := range [][2]finding.Amounts{{sums.Total, row.Total}, {sums.Ceiling, row.Ceiling}, {sums.Peak, row.Peak}} {
			for key, amount := range pair[0] {
				if q, err := resource.ParseQuantity(pair[1][key]); err != nil || !q.Equal(resource.MustParse(amount)) {
					b.Fatalf("%s: %s is %q, want %s", row.Namespace, key, pair[1][key], amount)
				}
			}
		}
	}
	var over []string
	for _, f := range got.Findings {
		if f.Rule == "quota/exceeded" {
			over = append(over, f.Resource.Namespace)
		}
	}
	if slices.Sort(over); !slices.Equal(over, want.OverQuota) {
		b.Fatalf("over quota: %v, want %v", over, want.OverQuota)
	}
}
