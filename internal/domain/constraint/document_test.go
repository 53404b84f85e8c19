package constraint

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	overlayHead = "apiVersion: aicr.run/v1beta2\nkind: RecipeMetadata\n"
	plainHead   = "apiVersion: audit.k8s.local/v1alpha1\nkind: Constraints\n"
)

func TestDocumentKeepsSourceTextAndSkipsLivePhases(t *testing.T) {
	d := Documents(objectsOf(overlayHead+`
spec:
  constraints: [{name: a, value: 24.10, extra: 1}, {name: b, value: yes}, {name: c, value: ~}]
  validation:
    readiness: {constraints: [{name: d, value: 010}]}
    deployment: {constraints: [{name: live, value: 1}]}
  profile: {default: x, values: {x: {readinessConstraints: [{name: e, value: True}]}}}
`, DocumentTypes()))[0]
	var got []string
	for _, c := range d.Constraints {
		got = append(got, c.List+c.ProfileValue+" "+c.Name+"="+c.Value)
	}
	want := []string{"constraints a=24.10", "constraints b=yes", "constraints c=", "readiness d=010", "profilex e=True"}
	if diff := cmp.Diff(want, append(got, details(d.Faults)...)); diff != "" {
		t.Error(diff)
	}
}

func TestDocumentFaults(t *testing.T) {
	for text, want := range map[string]string{
		overlayHead + "spec: {constraints: [x]}":                                             `spec.constraints[0] must be a mapping, not "x"`,
		overlayHead + "spec: {constraints: [{value: [1]}]}":                                  "spec.constraints[0].value must be a string, not a list",
		overlayHead + "spec: {criteria: {os: [cos]}}":                                        "spec.criteria.os must be a string, not a list",
		overlayHead + "spec: {mixins: os}":                                                   `spec.mixins must be a list, not "os"`,
		overlayHead + "constraints: [{name: a}]":                                             "constraints is never read; a RecipeMetadata has its constraints at spec.constraints",
		plainHead + "spec: {}":                                                               "spec.constraints is missing",
		plainHead + "spec: {constraint: []}":                                                 "spec.constraint is not a field; the fields here are constraints",
		plainHead + "spec: {constraints: [" + strings.Repeat("{},", MaxConstraints+2) + "]}": "spec.constraints[1000] is past the limit of 1000 constraints in one document",
	} {
		if diff := cmp.Diff([]string{want}, details(Documents(objectsOf(text, DocumentTypes()))[0].Faults)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestChains(t *testing.T) {
	got := Chains(map[int]int{0: -1, 1: 0, 2: 3, 3: 2, 4: 2})
	want := map[int]Chain{
		0: {Members: []int{0}},
		1: {Members: []int{1, 0}},
		2: {Members: []int{2, 3}, Cycle: true},
		3: {Members: []int{3, 2}, Cycle: true},
		4: {Members: []int{4, 2, 3}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
