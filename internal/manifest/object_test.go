package manifest_test

import (
	"fmt"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest/document"
)

func TestScaledNamesTheKindAsTheWorkloadDoes(t *testing.T) {
	const autoscaler = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: %s, name: db}}}"
	for kind, want := range map[string]string{"StatefulSet": "StatefulSet/db", "statefulset": "StatefulSet/db", "Statefulset": "Statefulset/db"} {
		if got := document.Read("input.yaml", fmt.Appendf(nil, autoscaler, kind)).Objects[0].Scaled(); got != want {
			t.Errorf("kind %s scales %q, want %q", kind, got, want)
		}
	}
}
