package report

import "github.com/manifest-audit/audit/internal/finding"

// reviewed is the compared sample with a fix, a rendered diff, a sidecar's working and owners.
func reviewed() *finding.Report {
	r := compared()
	r.Findings[2].Help = "run at most 5 replicas\nor raise the quota"
	r.Findings[2].Fixes = []finding.Fix{{
		Description: "lower the replicas to 5",
		Edits:       []finding.Edit{{File: "shop/web.yaml", Region: finding.Region{Line: 9, Column: 13, EndColumn: 14}, Text: "5"}},
		Diff:        "--- a/shop/web.yaml\n+++ b/shop/web.yaml\n@@ -8,2 +8,2 @@\n spec:\n-  replicas: 8\n+  replicas: 5\n",
	}}
	r.Fixed[0].Help = "Upgrade the cluster."
	r.Sidecars[0].Working = []finding.SidecarWorking{
		{Key: "requests.cpu", Containers: []string{"app"}, Mode: "sum", Aggregate: "500m", Expression: "cpu*20%", Result: "100m"},
		{Key: "limits.cpu", Containers: []string{"app"}, Mode: "sum", Aggregate: "1", Expression: "cpu*50%", Result: "500m"},
	}
	prod := []string{"prod"}
	r.Diff = &finding.Diff{
		Base: r.Base, Targets: prod,
		Images: []finding.ImageChange{{Targets: prod, Resource: "Deployment/shop/web", Container: "app", Before: "web:1", After: "web:2"}},
		Objects: []finding.ObjectChange{
			{Targets: prod, Resource: "Deployment/shop/web", Owner: "HelmRelease/shop/web", Change: finding.Changed, Diff: "@@ -1 +1 @@\n--- old\n+++ new\n"},
			{Targets: prod, Resource: "Service/shop/old", Change: finding.Removed, Diff: "@@ -1 +0,0 @@\n-kind: Service\n"},
		},
		Hidden: 3, HiddenFields: 4,
		Unseen: []finding.Unseen{{Targets: prod, Side: finding.HeadSide, Message: "the chart has not been fetched", Location: at("shop/cache.yaml", 9)}},
	}
	const apps = "Kustomization/flux-system/apps"
	web := finding.Amounts{"pods": "8", "requests.cpu": "4800m", "requests.memory": "4Gi"}
	r.Owners = []finding.Owner{
		{Resource: "HelmRelease/shop/cache", Parent: apps, Cause: "the chart has not been fetched", Location: at("shop/cache.yaml", 1)},
		{Resource: "HelmRelease/shop/web", Parent: apps, Followed: true, Complete: true, Objects: 2, Namespaces: []string{"shop"}, Total: web},
		{Resource: apps, Followed: true, Objects: 4, Total: web, Cause: "the chart has not been fetched"},
		{Resource: "Kustomization/flux-system/rbac", Followed: true, Complete: true, Objects: 1},
	}
	r.SetTarget("prod")
	return r
}

// withQuota is a complete namespace that requests cpu under a quota of 10.
func withQuota(name, cpu string) finding.Reservation {
	return finding.Reservation{
		Namespace: name, Complete: true, Total: finding.Amounts{"requests.cpu": cpu},
		Quotas: []finding.Quota{{Name: "compute", Usage: []finding.Usage{{Key: "requests.cpu", Hard: "10", Total: cpu, Ceiling: cpu, Peak: cpu}}}},
	}
}
