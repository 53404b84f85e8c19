//go:build unix

package report

import (
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
)

func nodesShowWhatTheyAre(t *testing.T, b *browser) {
	const primary, replica = "applicationPrimaryDatabaseConnectionSettings", "applicationReplicaDatabaseConnectionSettings"
	pad := strings.Repeat("x", boxText)
	r := &finding.Report{}
	r.Graphs = []finding.Graph{{Name: "app", Valid: true, Nodes: []finding.GraphNode{
		{ID: primary, Kind: "Secret", Body: "externalRef"}, {ID: replica, Kind: "Secret", Body: "template", ForEach: true},
		{ID: pad + "a" + pad, Kind: "Secret", Body: "template", IncludeWhen: true}, {ID: pad + "b" + pad, Kind: "Secret", Body: "template"},
	}}}
	b.open(render(t, "html", r, Options{}))
	const boxes = `[...document.querySelectorAll(".graph g")]`
	b.expect(boxes+`.map(g => g.querySelector(".traits")?.textContent).join()`, "externalRef,forEach,includeWhen,")
	b.expect(`new Set(`+boxes+`.map(g => [...g.querySelectorAll("rect")].map(getComputedStyle).map(s => s.rx + s.strokeDasharray).join())).size`, 4)
	b.expect(`new Set(`+boxes+`.map(g => g.querySelector("text").textContent)).size`, 4)
	b.expect(boxes+`[1].querySelector("text").textContent`, replica)
	b.expect(boxes+`.every(g => [...g.querySelectorAll("text")].every(e => e.getBBox().x + e.getBBox().width < g.querySelector("rect").getBBox().width))`, true)
}

func invalidGraphHasReason(t *testing.T, b *browser) {
	r := sample()
	b.open(render(t, "html", r, Options{}))
	b.expect(texts(".faults a", 2), r.Findings[0].Message)
	b.choose("[data-filter=level]", "note")
	b.focus(".faults a")
	b.press("Enter")
	b.expect(texts(":target mark", 1), "replcas")

	r.Waived[0].Finding = r.Findings[0]
	r.Findings = nil
	b.open(render(t, "html", r, Options{}))
	b.expect(`document.querySelector(".faults").innerText.includes("waived: Raised next week")`, true)
}

func changesKeepTheirReasons(t *testing.T, b *browser) {
	r := reviewed()
	r.LimitChanges = []finding.SumChange{{Target: "prod", Namespace: "blog", Key: "pods", Before: "12", After: "12", LimitBefore: "20"}}
	r.UnknownChanges = []finding.UnknownChange{{Target: "prod", Resource: "HelmRelease/shop/cache", Change: finding.Changed, Message: "not fetched"}}
	b.open(render(t, "html", r, Options{}))
	b.expect(texts(".change", 1)+`.includes("HelmRelease/shop/cache")`, true)
	b.expect(`document.querySelector(".change[data-names=blog]").innerText.includes("no longer limited")`, true)
	b.expect(`document.querySelector("[data-change=fixed]").textContent.includes("Upgrade")`, false)
	b.filterBy("requests.memory")
	b.expect(`document.querySelector("#changes").innerText.includes("went from 4 to 8 replicas")`, true)
}

func adviceIsShown(t *testing.T, b *browser) {
	b.open(render(t, "html", reviewed(), Options{}))
	const overrun = "[data-rule='quota/exceeded'] "
	b.expect(texts(overrun+".help .prose", 2), "run at most 5 replicas\nor raise the quota|lower the replicas to 5")
	b.expect(texts(overrun+".diff :is(del, ins)", 4), "-  replicas: 8|+  replicas: 5")
	b.expect(`new Set([...document.querySelectorAll("`+overrun+`.diff > *")].map(e => getComputedStyle(e).backgroundColor)).size`, 3)
	b.expect(texts("#sidecars [data-label=working]", 1), strings.Join(sidecarWorking(reviewed().Sidecars[0]), "\n"))
}

func renderedDiffIsFolded(t *testing.T, b *browser) {
	r := reviewed()
	r.Targets = []string{"prod", "staging"}
	r.Diff.Targets = r.Targets
	r.Diff.Objects[0].Targets = r.Targets
	r.Diff.Objects[1].Diff = strings.Repeat("-x\n", htmlDiffLines+7)
	b.open(render(t, "html", r, Options{}))
	b.expect(texts("h2", 3), "Changes since origin/main 4|Findings 5|Rendered diff")
	b.expect(texts(".rendered.doubt > summary", 1), diffVerdict(r.Diff))
	b.expect(visible("#diff *"), 0)
	b.focus("a[href='#diff']")
	b.press("Enter")
	b.expect(texts("#diff h3", 2), "Images 1|Objects 2")
	b.expect(texts("#images-list td", 5), "Deployment/shop/web|app|web:1|web:2|prod")
	b.expect(texts(".object .message", 1), "Deployment/shop/web from HelmRelease/shop/web, in prod, staging")
	b.expect(texts("#unseen-list li", 2), "shop/cache.yaml:9: the chart has not been fetched (after the change, in prod)")
	b.expect(texts(".object :is(del, ins)", 3), "--- old|+++ new")
	b.expect(`document.querySelector(".object.bad p").textContent`, "And 7 more lines, which audit diff shows.")
	b.choose("#target", "staging")
	b.expect(texts("#diff h3", 2), "Images 0 of 1|Objects 1 of 2")
}
