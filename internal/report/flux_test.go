package report

import (
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

func TestEveryFormatNamesTheOwners(t *testing.T) {
	owner := func(label, file string) manifest.Related {
		return manifest.Related{Message: "deployed by " + label, Owner: label, Location: manifest.Location{File: file, Line: 4}}
	}
	r := &finding.Report{Findings: []finding.Finding{{
		Rule: "quota/exceeded", Level: finding.Error, Message: "too much", Location: manifest.Location{File: "quota.yaml", Line: 1},
		Related: []manifest.Related{owner("HelmRelease/shop/web", "release.yaml"), owner("Kustomization/system/apps", "apps.yaml")},
	}}}
	for _, format := range Formats() {
		contains(t, render(t, format, r, Options{}), "HelmRelease/shop/web", "release.yaml", "Kustomization/system/apps")
	}
}

func TestWhatIsNotDeployedLeavesAHealthyClusterGreen(t *testing.T) {
	gap := manifest.Gap{Reason: "pod-making-kind", Message: "its pods are not counted"}
	r := &finding.Report{
		Targets: []string{"default", "undeployed"}, Undeployed: []finding.UndeployedTarget{{Target: "undeployed", Objects: 2}},
		Summary: finding.Summary{Objects: 5},
	}
	r.Reservations = []finding.Reservation{
		{Target: "default", Namespace: "shop", Complete: true, Total: finding.Amounts{"pods": "2"}},
		{Target: "undeployed", Namespace: "attic", Incomplete: []manifest.Gap{gap}},
	}
	if runTone(r, Options{}) != good {
		t.Error("the run is not green")
	}
	for _, format := range []string{"text", "markdown", "junit"} {
		if got := render(t, format, r, Options{}); strings.Contains(got, "attic") || strings.Contains(got, "not fully counted") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
	contains(t, render(t, "text", r, Options{}), "  shop  2 pods", "2 objects in 1 target (undeployed)", "in 3 objects")
	contains(t, render(t, "text", r, Options{Verbose: true}), "[undeployed] attic")
}

func TestNamespacesThatWaitForAFetchShareALine(t *testing.T) {
	missing := func(chart string) manifest.Gap {
		return manifest.Gap{Reason: manifest.GapNotFetched, Message: chart + " has not been fetched", Resource: "HelmRelease/" + chart}
	}
	r := &finding.Report{}
	r.Reservations = []finding.Reservation{
		{Namespace: "mail", Incomplete: []manifest.Gap{missing("a")}},
		{Namespace: "search", Incomplete: []manifest.Gap{missing("b")}},
		{Namespace: "shop", Total: finding.Amounts{"pods": "2"}, Incomplete: []manifest.Gap{missing("c"), missing("d")}},
	}
	contains(t, render(t, "text", r, Options{}), "unknown until remotes are fetched: mail, search\n", "incomplete: 2 remotes are not fetched\n")
	contains(t, render(t, "text", r, Options{Verbose: true}), "a has not been fetched", "d has not been fetched")
}

func TestAFleetSaysOnceWhatItsClustersShare(t *testing.T) {
	r := &finding.Report{Targets: []string{"a", "b", "c", "d", "e", "odd"}, Comparison: &finding.Comparison{Base: "main"}}
	for _, target := range r.Targets {
		pods := "2"
		if target == "odd" {
			pods = "3"
		}
		r.Reservations = append(r.Reservations, finding.Reservation{Target: target, Namespace: "shop", Complete: true, Total: finding.Amounts{"pods": pods}})
		r.Changes = append(r.Changes, finding.SumChange{Target: target, Namespace: "shop", Key: "pods", Before: "1", After: pods})
	}
	text := render(t, "text", r, Options{})
	contains(t, text, "[a, b, c and 2 more] shop: pods 1 -> 2\n", "[odd] shop: pods 1 -> 3\n", "[a, b, c and 2 more] shop  2 pods\n")
	if strings.Count(text, "shop") != 4 || strings.Contains(text, "-v lists all") {
		t.Error(text)
	}
	contains(t, render(t, "markdown", r, Options{}), "and 2 more")
	contains(t, render(t, "text", r, Options{Verbose: true}), "[e] shop: pods 1 -> 2\n", "Namespace [e] shop")
}
