package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/finding"
)

const web, api, agent = "Deployment/shop/web", "Deployment/shop/api", "DaemonSet/shop/agent"

func about(rule, label, field, subject string, overrun *finding.Overrun) finding.Finding {
	parts := strings.Split(label, "/")
	return finding.Finding{
		ID: rule + label + field + subject, Rule: rule, Field: field, Subject: subject, Overrun: overrun, Message: fmt.Sprint(overrun),
		Resource: &finding.Resource{APIVersion: "apps/v1", Kind: parts[0], Namespace: parts[1], Name: parts[2]},
	}
}

func lacking(rule, excess string) finding.Finding {
	return about(rule, web, "spec.replicas", "", &finding.Overrun{Key: "pods", Used: "9", Limit: "1", Excess: excess})
}

func group(at, key, excess string) finding.Finding {
	shares := []finding.Share{{Resource: web}, {Resource: api}}
	return about(finding.RuleUnschedulable, at, "spec.replicas", "group cpu general", &finding.Overrun{Key: key, Excess: excess, Shares: shares})
}

// onNodes is a target with one declared pool. Each verdict is "fits", "capacity", or the reason of an unknown workload.
func onNodes(verdicts map[string]string, findings ...finding.Finding) State {
	s := stateOf(findings...)
	s.DeclaresPools = map[string]bool{"t": true}
	s.Report.NodePools = []finding.NodePool{{Target: "t", Name: "general", Complete: true}}
	for workload, verdict := range verdicts {
		row := finding.Placement{Target: "t", Workload: workload, Status: finding.PlacementUnknown, Reason: verdict}
		switch verdict {
		case "fits":
			row.Status, row.Reason = finding.Fits, ""
		case "capacity":
			row.Status = finding.Unschedulable
		}
		s.Report.Placement = append(s.Report.Placement, row)
	}
	return s
}

func observed(s State) State {
	s.DeclaresPools = nil
	return s
}

func elastic(s State) State {
	s.Report.NodePools[0].Elastic = true
	return s
}

func outcomeOf(before, after State) string {
	Compare("base", before, after)
	var words []string
	for _, f := range after.Report.Findings {
		words = append(words, string(f.Change))
	}
	for range after.Report.Fixed {
		words = append(words, "fixed")
	}
	for _, u := range after.Report.Unchecked {
		words = append(words, string(u.Why))
	}
	return strings.Join(words, ", ")
}

func TestWhatBecomesOfAFindingAboutPlacement(t *testing.T) {
	const unschedulable, needsNodes, atCeiling = finding.RuleUnschedulable, "placement/needs-nodes", finding.RulePlacementAtCeiling
	type verdicts = map[string]string
	alone := func(rule, excess string) State {
		return onNodes(verdicts{web: "capacity", api: "fits", agent: "fits"}, lacking(rule, excess))
	}
	together := func(at, key, excess string) State {
		return onNodes(verdicts{web: "contended", api: "contended"}, group(at, key, excess))
	}
	fitting := func(findings ...finding.Finding) State {
		return onNodes(verdicts{web: "fits", api: "fits"}, findings...)
	}
	onPodSpec := about(unschedulable, web, "spec.template.spec", "", &finding.Overrun{Key: "pods", Excess: "9"})
	nodeLoss := about("placement/node-loss", web, "spec.replicas", "general-0", nil)
	clusterQuota := finding.Finding{
		ID: "q", Rule: "quota/exceeded", Overrun: &finding.Overrun{Key: "pods", Excess: "1"},
		Resource: &finding.Resource{APIVersion: "quota.openshift.io/v1", Kind: "ClusterResourceQuota", Name: "team"},
	}
	for name, c := range map[string]struct {
		before, after State
		want          string
	}{
		"more pods lack a place":       {alone(unschedulable, "1"), alone(unschedulable, "2"), "worse"},
		"fewer do":                     {alone(unschedulable, "2"), alone(unschedulable, "1"), "unchanged"},
		"some fit where none did":      {onNodes(verdicts{web: "capacity"}, onPodSpec), alone(unschedulable, "1"), "unchanged"},
		"it fits":                      {alone(unschedulable, "1"), fitting(), "fixed"},
		"it is deleted":                {alone(unschedulable, "1"), onNodes(verdicts{api: "fits"}), "fixed"},
		"no bound fails":               {alone(unschedulable, "1"), onNodes(verdicts{web: "not-packed"}), "fixed"},
		"another is unmodelled":        {alone(unschedulable, "1"), onNodes(verdicts{web: "fits", api: "unmodelled"}), "fixed"},
		"a provisioner appears":        {alone(unschedulable, "1"), onNodes(verdicts{web: "autoscaler"}), "unknown"},
		"it is unmodelled":             {alone(unschedulable, "1"), onNodes(verdicts{web: "unmodelled"}), "unknown"},
		"it selects an unknown label":  {alone(unschedulable, "1"), onNodes(verdicts{web: "undeclared-label"}), "unknown"},
		"a DaemonSet takes no room":    {alone(unschedulable, "1"), onNodes(verdicts{web: "fits", agent: "unmodelled"}), "unknown"},
		"the nodes are gone":           {observed(alone(needsNodes, "1")), stateOf(), "unknown"},
		"the pools are gone":           {alone(unschedulable, "1"), stateOf(), "unknown"},
		"only real Nodes are left":     {alone(unschedulable, "1"), observed(alone(needsNodes, "1")), "new, unknown"},
		"no ceiling without pools":     {fitting(lacking(atCeiling, "1")), observed(fitting()), "unknown"},
		"no ceiling without a place":   {fitting(lacking(atCeiling, "1")), onNodes(verdicts{web: "not-packed"}), "unknown"},
		"nor with a provisioner":       {fitting(lacking(atCeiling, "1")), elastic(fitting()), "unknown"},
		"pools are declared":           {observed(alone(needsNodes, "1")), alone(unschedulable, "1"), "new"},
		"pools replace no-node-fits":   {stateOf(about("quota/no-node-fits", web, "spec", "", nil)), alone(unschedulable, "1"), "new"},
		"from its ceiling to today":    {fitting(lacking(atCeiling, "1")), alone(unschedulable, "1"), "new"},
		"from alone into a group":      {alone(unschedulable, "1"), together(api, "cpu", "1"), "new"},
		"a group points elsewhere":     {together(web, "cpu", "2"), together(api, "cpu", "1500m"), "unchanged"},
		"and lacks more":               {together(web, "cpu", "900m"), together(api, "cpu", "2"), "worse"},
		"from places to the sum":       {together(web, "pods", "5"), together(web, "cpu", "100m"), "worse"},
		"from the sum to places":       {together(web, "cpu", "100m"), together(web, "pods", "5"), "unchanged"},
		"a group fits":                 {together(web, "cpu", "1"), fitting(), "fixed"},
		"a member is unmodelled":       {together(web, "cpu", "1"), onNodes(verdicts{web: "fits", api: "unmodelled"}), "unknown"},
		"a loss points elsewhere":      {fitting(nodeLoss), fitting(about(nodeLoss.Rule, api, "spec.replicas", nodeLoss.Subject, nil)), "unchanged"},
		"a loss is survived":           {fitting(nodeLoss), fitting(), "fixed"},
		"a loss is no longer tried":    {fitting(nodeLoss), onNodes(verdicts{web: "fits", api: "capacity"}), "unknown"},
		"it replaces no cluster quota": {fitting(clusterQuota), alone(unschedulable, "1"), "new, fixed"},
		"nor does one replace it":      {alone(unschedulable, "1"), fitting(clusterQuota), "new, fixed"},
		"another workload takes over": {
			alone(unschedulable, "1"),
			onNodes(verdicts{web: "fits", api: "capacity"}, about(unschedulable, api, "spec.replicas", "", &finding.Overrun{Key: "pods", Excess: "1"})),
			"new, fixed",
		},
	} {
		if got := outcomeOf(c.before, c.after); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAWaiverWithoutASizeCoversAGroupAsLargeAsItWas(t *testing.T) {
	waived := func(f finding.Finding) State {
		s := onNodes(nil)
		f.Target = "t"
		s.Report.Waived = []finding.Waived{{Finding: f, Standing: true}}
		return s
	}
	if got := outcomeOf(waived(group(web, "cpu", "2")), waived(group(api, "cpu", "2"))); got != "" {
		t.Errorf("the same group is %s", got)
	}
	after := waived(group(api, "cpu", "3"))
	if got := outcomeOf(waived(group(web, "cpu", "2")), after); got != "worse" || !strings.Contains(after.Report.Findings[0].Help, "key: cpu") {
		t.Errorf("a larger group is %q: %v", got, after.Report.Findings)
	}
}

func TestANodePoolThatFallsByAnUnplacedWorkloadSavesNothing(t *testing.T) {
	using := func(cpu, verdict string) State {
		s := onNodes(map[string]string{web: verdict})
		pool := &s.Report.NodePools[0]
		pool.Allocatable = finding.Amounts{"cpu": "8", "memory": "8Gi"}
		pool.Total = finding.Amounts{"cpu": cpu, "memory": "1Gi"}
		pool.Complete = verdict == "fits"
		return s
	}
	fall := finding.SumChange{Target: "t", NodePool: "general", Key: "cpu", Before: "6", After: "2", Limit: "8", LimitBefore: "8"}
	doubtful := fall
	doubtful.Incomplete, doubtful.Why = true, finding.Unknown
	for name, c := range map[string]struct {
		before, after State
		want          [2][]finding.SumChange
	}{
		"smaller":         {using("6", "fits"), using("2", "fits"), [2][]finding.SumChange{{fall}, nil}},
		"unplaced":        {using("6", "fits"), using("2", "capacity"), [2][]finding.SumChange{nil, {doubtful}}},
		"no nodes before": {stateOf(), using("2", "fits"), [2][]finding.SumChange{}},
	} {
		Compare("base", c.before, c.after)
		if diff := cmp.Diff(c.want, [2][]finding.SumChange{c.after.Report.NodePoolChanges, c.after.Report.Uncertain}); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestABaselineWithABadFigureOfANodePoolIsRefused(t *testing.T) {
	_, err := ParseBaseline(strings.NewReader(`{"version": 1, "findings": [], "nodePools": [{"total": {"cpu": "lots"}}]}`))
	if err == nil || !strings.Contains(err.Error(), `"lots"`) {
		t.Errorf("got %v", err)
	}
}
