package report

import (
	"slices"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
)

func TestFullNamespacesComeBeforeIncompleteOnes(t *testing.T) {
	row := func(name string, isComplete bool, use finding.Usage) finding.Reservation {
		use.Key = "pods"
		use.Hard = "10"
		return finding.Reservation{Namespace: name, Complete: isComplete, Quotas: []finding.Quota{{Usage: []finding.Usage{use}}}}
	}
	r := &finding.Report{}
	r.Reservations = []finding.Reservation{
		row("empty", true, finding.Usage{Total: "0"}),
		row("unseen", false, finding.Usage{Total: "0"}),
		row("full", true, finding.Usage{Total: "10"}),
		row("scales", true, finding.Usage{Total: "1", Ceiling: "11"}),
		row("shared", true, finding.Usage{Total: "1", InCluster: "30"}),
		row("over", true, finding.Usage{Total: "11"}),
	}
	limited, _ := rankNamespaces(r)
	var got []string
	for _, n := range limited {
		got = append(got, n.Namespace)
	}
	if want := []string{"over", "shared", "scales", "full", "unseen", "empty"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
