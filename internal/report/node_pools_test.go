package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
)

// withNodes gives the target of a sample two pools, and a workload of each status.
func withNodes(r *finding.Report) *finding.Report {
	r.NodePools = []finding.NodePool{
		{Name: "gpu", MaxNodes: 4},
		{
			Name: "general", Nodes: 3, MaxNodes: 3, Total: finding.Amounts{"cpu": "9", "memory": "12Gi", "pods": "14", "ephemeral-storage": "1Gi"},
			Allocatable: finding.Amounts{"cpu": "11760m", "memory": "42Gi", "pods": "330", "hugepages-2Mi": "1Gi"},
		},
	}
	r.Placement = []finding.Placement{
		{Workload: "Deployment/shop/cart", Status: finding.Fits, Pods: 1, Nodes: map[string]int{"general-0": 1}},
		{Workload: "Deployment/shop/search", Status: finding.PlacementUnknown, Pods: 2, Reason: "unmodelled", Location: at("shop/search.yaml", 7)},
		{Workload: "Deployment/shop/web", Status: finding.Fits, Pods: 8},
		{Workload: "StatefulSet/shop/db", Status: finding.Unschedulable, Pods: 4, Most: new(3), Reason: "anti-affinity", Location: at("shop/db.yaml", 8)},
	}
	r.SetTarget("prod")
	if r.Comparison != nil {
		r.NodePoolChanges = []finding.SumChange{{Target: "prod", NodePool: "general", Key: "cpu", Before: "6", After: "9", Limit: "11760m", LimitBefore: "7840m"}}
		r.Uncertain = append(r.Uncertain, finding.SumChange{
			Target: "prod", NodePool: "general", Key: "memory", Before: "18Gi", After: "12Gi", Limit: "42Gi", LimitBefore: "42Gi", Incomplete: true, Why: finding.Unknown,
		})
	}
	return r
}

func TestNodePoolsAreDrawnLikeQuotas(t *testing.T) {
	r := withNodes(sample())
	const verdicts = "4 workloads: 2 fit, 1 unschedulable, 1 unknown"
	contains(t, render(t, "text", r, Options{}), `Node pools
  general, 3 nodes
    cpu     ███████████████?????  at least 9 of 11760m (77%)
    memory  ██████??????????????  at least 12Gi of 42Gi (29%)
    pods    █???????????????????  at least 14 of 330 (4%)
  gpu, 0 nodes of up to 4
  `+verdicts+"\n", "2 node pools")
	contains(t, render(t, "text", r, Options{Verbose: true}), "unschedulable  StatefulSet/shop/db     4     3         anti-affinity  shop/db.yaml:8")
	contains(t, render(t, "markdown", r, Options{}), "- ❌ "+verdicts,
		"| general | 3 nodes | cpu | `███████████████?????` | ⚠️ at least 9 of 11760m (77%) |", "| gpu | 0 nodes of up to 4 | | | |")
	page := render(t, "html", r, Options{})
	contains(t, page, verdicts, "cpu at least 9 of 11760m (77%) on 3 nodes", `StatefulSet/shop/db <td data-label="pods">4 <td data-label="room for">3 <td data-label="reason">anti-affinity`)
	lacks(t, page, `data-label="workload">Deployment/shop/cart`)

	r.NodePools[1].Complete = true
	contains(t, render(t, "text", r, Options{}), "███████████████·····  9 of 11760m (77%)")
}

func TestATargetWithoutNodesShowsNothingOfThem(t *testing.T) {
	for _, format := range []string{"text", "markdown", "html"} {
		lacks(t, render(t, format, compared(), Options{Verbose: true}), "ode pool", unplacedTitle, "workloads:")
	}
	contains(t, render(t, "json", compared(), Options{}), `"placement": []`, `"nodePools": []`, `"nodePoolChanges": []`)
}

func TestChangesToNodePoolsAreWorded(t *testing.T) {
	contains(t, render(t, "text", withNodes(compared()), Options{}),
		"node pool general: cpu 6 of 7840m -> 9 of 11760m (77% -> 77%)\n",
		"node pool general: memory 18Gi -> unknown, at least 12Gi of 42Gi (43% -> at least 29%); not every workload is placed\n")
}

// nodeFleet has 60 targets of 20 pools and 170 workloads. Only the last target has a workload that does not fit.
func nodeFleet(alike bool) *finding.Report {
	r := &finding.Report{}
	for i := range 60 {
		target := fmt.Sprintf("cluster-%02d", i)
		r.Targets = append(r.Targets, target)
		differs := i
		if alike {
			differs = 0
		}
		for k := range 20 {
			r.NodePools = append(r.NodePools, finding.NodePool{
				Target: target, Name: fmt.Sprint("pool-", k), Nodes: 5, MaxNodes: 9, Complete: i < 59,
				Allocatable: finding.Amounts{"cpu": "100", "memory": "400Gi", "pods": "550"}, Total: finding.Amounts{"cpu": fmt.Sprint(k + differs)},
			})
		}
		for k := range 170 + differs {
			r.Placement = append(r.Placement, finding.Placement{Target: target, Workload: fmt.Sprint("Deployment/shop/app-", k), Status: finding.Fits})
		}
	}
	r.Placement[len(r.Placement)-1].Status = finding.Unschedulable
	return r
}

func TestTheNodePoolsOfAFleetStayShort(t *testing.T) {
	for _, format := range []string{"text", "markdown"} {
		text := render(t, format, nodeFleet(false), Options{})
		contains(t, text, "229 workloads: 228 fit, 1 unschedulable", "1190 more node pools", "50 more targets")
		if lines := strings.Count(text, "\n"); lines > 60 {
			t.Errorf("%s has %d lines", format, lines)
		}
	}
	contains(t, render(t, "text", nodeFleet(true), Options{}), "[cluster-00, cluster-01, cluster-02 and 56 more] 170 workloads: 170 fit\n")
}
