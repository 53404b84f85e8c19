package report

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

type sourceText string

func (s sourceText) Text() (string, error) { return string(s), nil }

func at(file string, line int) manifest.Location { return manifest.Location{File: file, Line: line} }

func span(file string, line, column, end int, excerpt string) manifest.Location {
	return manifest.Location{File: file, Line: line, Column: column, EndColumn: end, Excerpt: excerpt}
}

func render(tb testing.TB, format string, r *finding.Report, opts Options) string {
	tb.Helper()
	var out bytes.Buffer
	if err := Write(&out, format, r, opts); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func workload(resource string, pods int64, cpu, memory string, where manifest.Location) finding.Contributor {
	return finding.Contributor{
		Resource: resource, Location: where, Pods: &finding.PodCounts{Total: pods, Ceiling: pods, Peak: pods},
		Total: finding.Amounts{"pods": fmt.Sprint(pods), "requests.cpu": cpu, "requests.memory": memory},
	}
}

// sample has something of every kind.
func sample() *finding.Report {
	r := &finding.Report{
		Version: finding.FormatVersion, Targets: []string{"prod"},
		Summary:  finding.Summary{Files: 12, Objects: 41, Skipped: 1},
		Findings: sampleFindings(),
		Waived:   []finding.Waived{{Finding: finding.Finding{ID: "00000000000000aa", Rule: "quota/waived-rule"}, Waiver: finding.Waiver{Reason: "Raised next week"}}},
		Skipped:  []manifest.Skip{{File: "shop/values.yaml", Reason: "not a manifest"}},
		Rules: []finding.Rule{
			{ID: "quota/exceeded", Level: finding.Error, Title: "Quota exceeded", Description: "Pods beyond it are refused.", Help: "Raise it."},
			{ID: "sidecar/silent", Level: finding.Warning, Title: "A rule that does not fire"},
		},
	}
	r.Reservations = append(sampleNamespaces(), sampleTenants()...)
	r.Pools = []finding.Pool{
		{
			Namespace: "tenant-a", Parent: "tenant-root", Namespaces: []string{"tenant-a", "tenant-a-dev"},
			Budget: finding.Amounts{"cpu": "8", "memory": "16Gi"}, Reserved: finding.Amounts{"cpu": "3", "memory": "6Gi"}, Location: at("tenants/a.yaml", 7),
		},
		{
			Namespace: "tenant-b", Parent: "tenant-root", Namespaces: []string{"tenant-b"}, Complete: true,
			Budget: finding.Amounts{"cpu": "0"}, Location: at("tenants/b.yaml", 7),
		},
		{
			Namespace: "tenant-root", Namespaces: []string{"tenant-root"}, Complete: true, Budget: finding.Amounts{"cpu": "16"},
			Reserved: finding.Amounts{"cpu": "2500m"}, Carved: finding.Amounts{"cpu": "8", "memory": "16Gi"}, Location: at("tenants/root.yaml", 7),
		},
	}
	r.Sidecars = []finding.Sidecar{{Workload: "Deployment/shop/web", Container: "proxy", SidecarSet: "mesh", Requests: finding.Amounts{"cpu": "100m"}}}
	r.Constraints = []finding.Constraint{
		{Name: "K8s.server.version", Expected: ">= 1.32.4", Status: "pass", Actual: "v1.33.1", Document: "Recipe/training", Snapshot: "prod.yaml", Location: at("recipe.yaml", 5)},
		{Name: "OS.release.ID", Expected: "ubuntu", Status: "error", Snapshot: "prod.yaml", Location: at("recipe.yaml", 7)},
	}
	r.Graphs = []finding.Graph{{
		Name: "webapp", Dialect: "ResourceGraphDefinition", Location: at("graphs/webapp.yaml", 1),
		Order:        []string{"config", "deployment", "service", "ingress"},
		Dependencies: map[string][]string{"config": nil, "deployment": {"config"}, "service": {"deployment"}, "ingress": {"config", "service"}},
		Nodes: []finding.GraphNode{
			{ID: "config", Kind: "ConfigMap"}, {ID: "deployment", Kind: "Deployment"}, {ID: "service", Kind: "Service"}, {ID: "ingress", Kind: "Ingress"},
		},
		Edges: []finding.GraphEdge{{From: "deployment", To: "config", Fields: []string{"metadata.name"}}, {From: "ingress", To: "config", Soft: true}},
	}}
	r.SetTarget("prod")
	r.Recount()
	return r
}

func sampleFindings() []finding.Finding {
	quota := span("shop/quota.yaml", 3, 19, 22, `    requests.cpu: "8"`)
	quota.Source = sourceText("kind: Pod\nspec:\n  x: 1\n")
	return []finding.Finding{
		{
			ID: "0000000000000001", Rule: "graph/unknown-field", Level: finding.Error, Target: "prod",
			Message:  `${schema.spec.replcas}: schema.spec has no field "replcas"`,
			Resource: &finding.Resource{APIVersion: "kro.run/v1alpha1", Kind: "ResourceGraphDefinition", Name: "webapp"},
			Location: span("graphs/webapp.yaml", 131, 33, 40, "        replicas: ${schema.spec.replcas}"),
			Related: []manifest.Related{
				{Message: "similar field declared here", Location: span("graphs/webapp.yaml", 12, 7, 15, "      replicas: integer | default=1")},
			},
			Help: `did you mean "replicas"?`,
		},
		{
			ID: "0000000000000002", Rule: "quota/incomplete", Level: finding.Warning, Target: "prod",
			Message:  "DaemonSet/logs/agent runs on an unknown number of nodes",
			Resource: &finding.Resource{APIVersion: "apps/v1", Kind: "DaemonSet", Namespace: "logs", Name: "agent"},
			Location: manifest.Location{File: "logs/templates/agent.yaml", Line: 1, Note: "rendered by Helm"}, Field: "spec.template",
			Notes: []string{"No Node is among the inputs.\nThe sum leaves it out."},
		},
		{
			ID: "0000000000000003", Rule: "quota/exceeded", Level: finding.Error, Target: "prod", Subject: "requests.cpu",
			Message:  `namespace "shop" reserves 9500m of requests.cpu, 1500m over its quota of 8`,
			Resource: &finding.Resource{APIVersion: "v1", Kind: "ResourceQuota", Namespace: "shop", Name: "compute"},
			Location: quota, Label: "9500m needed", Help: "free 1500m, or raise requests.cpu to at least 9500m",
			Overrun: &finding.Overrun{
				Namespace: "shop", Key: "requests.cpu", Used: "9500m", Limit: "8", Excess: "1500m", Rest: "1700m", RestCount: 2,
				Shares: []finding.Share{
					{Resource: "Deployment/shop/web", Amount: "4800m", Working: `8 x (500m + 100m sidecar "proxy")`, Location: at("shop/web.yaml", 7)},
					{Resource: "StatefulSet/shop/db", Amount: "3", Working: "3 x 1", Location: at("shop/db.yaml", 8)},
				},
			},
		},
		{
			ID: "0000000000000004", Rule: "quota/exceeded-at-peak", Level: finding.Note, Target: "prod",
			Message: `namespace "shop" needs 17Gi of requests.memory during a rollout`, Location: at("shop/quota.yaml", 9),
		},
	}
}

func sampleNamespaces() []finding.Reservation {
	web := workload("Deployment/shop/web", 8, "4800m", "4Gi", at("shop/web.yaml", 7))
	web.Sidecars = finding.Amounts{"requests.cpu": "100m"}
	blog := finding.Amounts{"pods": "12", "count/services": "3", "requests.cpu": "1570m", "requests.memory": "1368Mi", "limits.cpu": "2825m"}
	return []finding.Reservation{
		{Namespace: "blog", Complete: true, Total: blog, Ceiling: blog, Peak: blog,
			Contributors: []finding.Contributor{workload("Deployment/blog/site", 12, "1570m", "1368Mi", at("blog/site.yaml", 1))}},
		{
			Namespace: "logs", Total: finding.Amounts{"requests.cpu": "500m"},
			Quotas: []finding.Quota{{
				Name: "compute", Scopes: []string{"NotTerminating"}, Location: at("logs/quota.yaml", 1),
				Usage: []finding.Usage{{Key: "requests.cpu", Hard: "2", Total: "500m", Ceiling: "500m", Peak: "500m"}},
			}},
			Incomplete: []manifest.Gap{{
				Reason: "daemonset-without-nodes", Message: "the number of nodes is unknown",
				Resource: "DaemonSet/logs/agent", Location: at("logs/templates/agent.yaml", 1),
			}},
		},
		{
			Namespace: "shop", Complete: true, Sidecars: finding.Amounts{"requests.cpu": "800m"},
			Total:   finding.Amounts{"pods": "14", "requests.cpu": "9500m", "requests.memory": "11Gi"},
			Ceiling: finding.Amounts{"pods": "18", "requests.cpu": "11900m", "requests.memory": "13Gi"},
			Peak:    finding.Amounts{"pods": "21", "requests.cpu": "13700m", "requests.memory": "17Gi"},
			Quotas: []finding.Quota{{Name: "compute", Location: at("shop/quota.yaml", 1), Usage: []finding.Usage{
				{Key: "requests.memory", Hard: "16Gi", Total: "11Gi", Ceiling: "13Gi", Peak: "17Gi"},
				{Key: "requests.cpu", Hard: "8", Total: "9500m", Ceiling: "11900m", Peak: "13700m"},
			}}},
			Contributors: []finding.Contributor{
				workload("Deployment/shop/cart", 1, "700m", "512Mi", at("shop/cart.yaml", 7)),
				workload("Deployment/shop/search", 2, "1", "512Mi", at("shop/search.yaml", 7)),
				web,
				workload("StatefulSet/shop/db", 3, "3", "6Gi", at("shop/db.yaml", 8)),
			},
		},
	}
}

func sampleTenants() []finding.Reservation {
	application := func(namespace, resource string, amounts finding.Amounts) finding.Reservation {
		return finding.Reservation{
			Namespace: namespace, Complete: true, Total: amounts, Ceiling: amounts, Peak: amounts, Reserved: amounts,
			Contributors: []finding.Contributor{{Resource: resource, Declared: true, Total: amounts, Location: at("apps/"+namespace+".yaml", 1)}},
		}
	}
	return []finding.Reservation{
		application("tenant-a", "Postgres/tenant-a/db", finding.Amounts{"cpu": "3", "memory": "6Gi"}),
		{Namespace: "tenant-a-dev", Incomplete: []manifest.Gap{{
			Reason: "unknown-preset", Message: `no preset is named "huge"`, Resource: "Redis/tenant-a-dev/cache", Location: at("apps/cache.yaml", 6),
		}}},
		application("tenant-root", "Monitoring/tenant-root/monitoring", finding.Amounts{"cpu": "2500m"}),
	}
}

// compared is the sample after a change that adds replicas and a DaemonSet.
func compared() *finding.Report {
	r := sample()
	for i, change := range []finding.Change{finding.Unchanged, finding.New, finding.Worse, finding.Unchanged} {
		r.Findings[i].Change = change
	}
	r.Findings[2].Edited = &manifest.Related{
		Message: "spec.replicas of Deployment/shop/web went from 4 to 8, which adds most", Location: span("shop/web.yaml", 9, 13, 14, "  replicas: 8"),
	}
	scaled := []finding.Cause{{Resource: "Deployment/shop/web", Message: "Deployment/web went from 4 to 8 replicas, each with a 100m proxy sidecar"}}
	old := r.Constraints[0]
	old.Status, old.Actual = "fail", "v1.31.0"
	r.Comparison = &finding.Comparison{
		Base: "origin/main",
		Uncertain: []finding.SumChange{
			{Target: "prod", Namespace: "logs", Key: "requests.cpu", Before: "1500m", After: "500m", Limit: "2", LimitBefore: "2", Incomplete: true},
		},
		Changes: []finding.SumChange{
			{Target: "prod", Namespace: "shop", Key: "count/pods", Before: "10", After: "14", Causes: scaled},
			{Target: "prod", Namespace: "shop", Key: "requests.cpu", Before: "6200m", After: "9500m", Limit: "8", LimitBefore: "8", Causes: scaled},
			{Target: "prod", Namespace: "shop", Key: "requests.memory", Before: "8704Mi", After: "11Gi", Limit: "16Gi", LimitBefore: "16Gi", Causes: scaled},
		},
		SidecarChanges: []finding.SidecarChange{{
			Target: "prod", Workload: "Deployment/shop/web", Container: "proxy",
			Before: &finding.Size{Requests: finding.Amounts{"cpu": "50m"}, Limits: finding.Amounts{"cpu": "1"}},
			After:  &finding.Size{Requests: finding.Amounts{"cpu": "100m"}},
		}},
		ConstraintChanges: []finding.ConstraintChange{{Target: "prod", Name: old.Name, Before: &old, After: &r.Constraints[0]}},
		Fixed: []finding.Finding{{
			ID: "0000000000000005", Rule: "constraint/failed", Level: finding.Error, Target: "prod",
			Message: "K8s.server.version is v1.31.0, not >= 1.32.4", Location: at("recipe.yaml", 5),
		}},
	}
	return r
}

// fleet has n namespaces of ten workloads each. Every tenth is over its quota.
func fleet(n int) *finding.Report {
	r := &finding.Report{Targets: []string{"prod"}, Summary: finding.Summary{Files: n, Objects: 11 * n}}
	overrun := sampleFindings()[2]
	for i := range n {
		row := sampleNamespaces()[2]
		row.Namespace, row.Contributors = fmt.Sprintf("team-%04d", i), nil
		for j := range 10 {
			row.Contributors = append(row.Contributors,
				workload(fmt.Sprintf("Deployment/%s/app-%d", row.Namespace, j), 1, "950m", "1Gi", at(row.Namespace+"/apps.yaml", 30*j+1)))
		}
		if i%10 == 0 {
			overrun.ID, overrun.Location.File = fmt.Sprintf("%016x", i), row.Namespace+"/quota.yaml"
			r.Findings = append(r.Findings, overrun)
		} else {
			row.Quotas[0].Usage[1].Hard = "20"
		}
		r.Reservations = append(r.Reservations, row)
	}
	r.SetTarget("prod")
	r.Recount()
	return r
}
