package constraint_test

import (
	"testing"

	"github.com/manifest-audit/audit/internal/domain/constraint"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

func TestServerMinor(t *testing.T) {
	for written, want := range map[string]int{
		"v1.36.2": 36, "v1.29.4-eks-036c24b": 29, "v1.37.0+k3s1": 37, "1.33": 33, "latest": constraint.DefaultMinor,
	} {
		objects := document.Read("version.json", []byte(`{"serverVersion": {"gitVersion": "`+written+`"}}`)).Objects
		if got := constraint.ServerMinor(constraint.Snapshots(objects)); got != want {
			t.Errorf("%s: got %d, want %d", written, got, want)
		}
	}
	if got := constraint.ServerMinor(nil); got != constraint.DefaultMinor {
		t.Errorf("with no snapshot: got %d", got)
	}
}
