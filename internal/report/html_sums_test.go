//go:build unix

package report

import (
	"fmt"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
)

func overBudgetComesFirst(t *testing.T, b *browser) {
	pool := func(name, parent, cpu string) finding.Pool {
		return finding.Pool{Namespace: name, Parent: parent, Complete: true, Budget: finding.Amounts{"cpu": "10"}, Reserved: finding.Amounts{"cpu": cpu}}
	}
	r := &finding.Report{}
	r.Pools = []finding.Pool{pool("root", "", "9"), pool("calm", "root", "1"), pool("over", "calm", "11")}
	for i := range 60 {
		r.Pools = append(r.Pools, pool(fmt.Sprint("team-", i), "root", "5"))
	}
	b.open(render(t, "html", r, Options{}))
	b.expect(texts("#pools .name", 2), "over\nunder calm|root")
	b.choose("#pools .sort", "As a tree")
	b.expect(texts("#pools .name", 2), "root|team-0")

	r.Pools = r.Pools[:3]
	b.open(render(t, "html", r, Options{}))
	b.expect(texts("#pools .name", 3), "root|calm|over")
	b.expect(`[...document.querySelectorAll("#pools .sum")].map(e => getComputedStyle(e).marginLeft).join()`, "0px,24px,48px")
}

func fullComesFirst(t *testing.T, b *browser) {
	r := &finding.Report{}
	for i := range 60 {
		row := withQuota(fmt.Sprint("unseen-", i), "0")
		row.Complete = false
		r.Reservations = append(r.Reservations, row)
	}
	r.Reservations = append(r.Reservations, withQuota("idle", "0"), withQuota("full", "10"), withQuota("over", "11"))
	b.open(render(t, "html", r, Options{}))
	b.expect(texts("#namespaces .name", 3), "over|full|unseen-0")
}

func readerSorts(t *testing.T, b *browser) {
	r := &finding.Report{}
	r.Reservations = []finding.Reservation{
		withQuota("web", "1"), withQuota("web-10", "9"), withQuota("web-9", "2"),
		{Namespace: "batch", Complete: true, Total: finding.Amounts{"requests.cpu": "40"}},
	}
	r.Reservations[2].Total["requests.memory"] = "1Ti"
	b.open(render(t, "html", r, Options{}))
	for _, order := range [][2]string{
		{"By name", "batch|web|web-9|web-10"}, {"Most cpu first", "batch|web-10|web-9|web"},
		{"Most memory first", "web-9|web-10|web|batch"}, {"Most urgent first", "web-10|web-9|web|batch"},
	} {
		b.choose("#namespaces .sort", order[0])
		b.expect(texts("#namespaces .name", 4), order[1])
	}
	b.filterBy("Web")
	b.expect(texts("#namespaces .name", 4), "web|web-10|web-9")
}

func rowsExplainThemselves(t *testing.T, b *browser) {
	r := sample()
	scales, tight := withQuota("scales", "4"), withQuota("tight", "0")
	scales.Quotas[0].Usage[0].Ceiling = "12"
	tight.Quotas[0].Usage[0] = finding.Usage{Key: "requests.memory", Hard: "15103Mi", Total: "15104Mi"}
	r.Reservations = append(r.Reservations, scales, tight)
	b.open(render(t, "html", r, Options{}))
	b.expect(texts("[data-names=scales].doubt .reading", 1), "requests.cpu 4 of 10 (40%), ceiling 12 (120%)")
	b.expect(texts("[data-names=tight].bad .reading", 1), "requests.memory 15104Mi of 15103Mi (>100%)")
	b.expect(`[...document.querySelectorAll("#namespaces [data-names=tenant-root] h3")].map(e => e.firstChild.data.trim()).join()`, "budget for tenant-root")
	b.expect(texts("#namespaces [data-names=tenant-root] .reading", 1), "cpu 10500m of 16 (66%) in the pool of tenant-root")
}

func contributorsFollowTheExcess(t *testing.T, b *browser) {
	row := finding.Reservation{Namespace: "ml", Complete: true, Total: finding.Amounts{"requests.storage": "1Ti"}, Quotas: []finding.Quota{{Name: "all"}}}
	train, web := finding.Amounts{"requests.nvidia.com/gpu": "3"}, finding.Amounts{}
	usage := []finding.Usage{{Key: "requests.nvidia.com/gpu", Hard: "2", Total: "3"}}
	for _, key := range []string{"requests.cpu", "requests.memory", "limits.cpu", "limits.memory", "pods", "requests.ephemeral-storage"} {
		web[key] = "5"
		usage = append(usage, finding.Usage{Key: key, Hard: "10", Total: "5"})
	}
	row.Quotas[0].Usage = usage
	row.Contributors = []finding.Contributor{
		{Resource: "PersistentVolumeClaim/ml/data", Total: finding.Amounts{"requests.storage": "1Ti"}},
		{Resource: "Deployment/ml/web", Total: web}, {Resource: "Job/ml/train", Total: train},
	}
	b.open(render(t, "html", &finding.Report{Tables: finding.Tables{Reservations: []finding.Reservation{row}}}, Options{}))
	b.expect(texts(".contributors td:first-child", 3), "Job/ml/train|Deployment/ml/web|PersistentVolumeClaim/ml/data")
	b.expect(texts(".contributors th", 3), "contributor|requests.nvidia.com/gpu|requests.cpu")
}

func ownersAreATree(t *testing.T, b *browser) {
	b.open(render(t, "html", reviewed(), Options{}))
	b.expect(texts(".owner .name", 4), "Kustomization/flux-system/apps|HelmRelease/shop/web|HelmRelease/shop/cache|Kustomization/flux-system/rbac")
	b.expect(texts(".owner .reading", 4), "at least 8 pods, cpu 4800m, memory 4Gi|8 pods, cpu 4800m, memory 4Gi|not followed unknown|no pods or claims")
	b.expect(`[...document.querySelectorAll(".owner")].map(e => getComputedStyle(e).marginLeft).join()`, "0px,24px,24px,0px")
	b.filterBy("cache")
	b.expect(texts(".owner .name", 4), "HelmRelease/shop/cache\nunder Kustomization/flux-system/apps")
	b.focus(".owner summary")
	b.press("Enter")
	b.expect(texts(".owner .body p", 2), "shop/cache.yaml:1|Not counted: the chart has not been fetched")
}

func nodePoolsFollowTheTarget(t *testing.T, b *browser) {
	r := nodeFleet(false)
	r.NodePools = r.NodePools[len(r.NodePools)-600:]
	b.open(render(t, "html", r, Options{}))
	b.expect(visible(".verdict"), 10)
	b.expect(texts(".verdict", 1), "[cluster-59] 229 workloads: 228 fit, 1 unschedulable see which")
	b.choose("#target", "cluster-40")
	b.expect(texts(".verdict", 2), "[cluster-40] 210 workloads: 210 fit")
	b.expect(visible("#node-pools .sum"), 20)
}
