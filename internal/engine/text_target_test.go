package engine

import (
	"strings"
	"testing"
)

func TestTextDeclaresPoolsInAConfiguration(t *testing.T) {
	const (
		object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n"
		header = "apiVersion: audit.k8s.local/v1alpha1\nkind: Audit\n"
		valid  = header + "spec: {nodePools: [{name: general, count: 3, allocatable: {cpu: 4, memory: 8Gi}}]}\n"
	)
	target, err := textTarget("a.yaml", object+valid, "")
	if err != nil || len(target.Input.Objects) != 1 || len(target.NodePools) != 1 || target.NodePools[0].Max != 3 {
		t.Errorf("%d objects, pools %v, error %v", len(target.Input.Objects), target.NodePools, err)
	}
	for text, want := range map[string]string{
		strings.Replace(valid, "count: 3", "count: -3", 1): "a.yaml:5:43: spec.nodePools[0].count must be",
		header + "spec: {nodepools: []}":                   `can set only nodePools, not "nodepools"`,
		valid + "---\n" + valid:                            "this is a second",
	} {
		if _, err := textTarget("a.yaml", object+text, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
