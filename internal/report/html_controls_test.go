//go:build unix

package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
)

func filterFindsLateFindings(t *testing.T, b *browser) {
	r := &finding.Report{}
	for i := range htmlEntries + 50 {
		f := finding.Finding{Rule: "a/early", Level: finding.Warning, Message: "early"}
		if i >= htmlEntries {
			f = finding.Finding{Rule: "a/late", Level: finding.Warning, Message: "late", Location: at("payments.yaml", i)}
		}
		r.Findings = append(r.Findings, f)
	}
	b.open(render(t, "html", r, Options{}))
	b.filterBy("payments")
	b.expect(texts("#findings output", 1), "50 of 5050")
	b.expect(texts(".finding .message", 1), "late (payments.yaml:5000)")
	b.choose("[data-filter=rule]", "a/late (50)")

	// Where a list is cut, the count says what was searched.
	b.open(strings.Replace(render(t, "html", fleet(3), Options{}), `for="namespaces-list">3<`, `for="namespaces-list">9<`, 1))
	b.filterBy("payments")
	b.expect(texts("#namespaces output", 1), "0 of the first 3")
}

func filterHoldsAfterBack(t *testing.T, b *browser) {
	b.open(render(t, "html", fleet(20), Options{}))
	b.filterBy("team-0007")
	b.leaveAndReturn()
	b.expect("search.value", "team-0007")
	b.expect(texts("#namespaces .name", 2), "team-0007")
}

func slashGoesToTheFilter(t *testing.T, b *browser) {
	b.open(render(t, "html", fleet(40), Options{}))
	b.focus("[data-filter=rule]")
	b.press("/")
	b.expect(`document.activeElement.dataset.filter`, "rule")

	b.filterBy("team")
	b.expect(`search.blur(), scrollTo(0, 1500), scrollY`, 1500)
	b.press("/")
	b.expect("scrollY", 1500)
	b.press("t", "e")
	b.expect("search.value + scrollY", "te1500")
}

func printAndFindSeeAll(t *testing.T, b *browser) {
	r := fleet(60)
	for i := range 60 {
		r.Sidecars = append(r.Sidecars, finding.Sidecar{Workload: fmt.Sprint("Deployment/a/meshed-", i)})
	}
	const rows = "#namespaces .sum, #sidecars tbody tr"
	b.open(render(t, "html", r, Options{}))
	b.expect(visible(rows), 100)
	b.expect(`addEventListener("beforeprint", () => window.printed = `+visible(rows)+`), true`, true)
	b.call("Page.printToPDF", object{"pageRanges": "1"}, nil)
	b.expect("printed", 120)
	b.expect(visible(rows), 100)

	// A link to a text is looked for as Find does it, which no protocol drives.
	for _, text := range []string{"team%2D0059", "meshed%2D59"} {
		b.expect(`window.opened = new Promise(done => {
			document.addEventListener("toggle", event => event.target.matches(".rest[open]") && done(true), true);
			setTimeout(done, 30000, false);
		}), true`, true)
		b.call("Page.navigate", object{"url": b.requests[0] + "#:~:text=" + text}, nil)
		b.expect("opened", true)
	}
	b.expect(visible(rows), 120)
}

func nothingIsCutOff(t *testing.T, b *browser) {
	r := withNodes(reviewed())
	long := strings.Repeat("namespaces/live.example.test/", 4) + "web.yaml"
	shop := &r.Reservations[2]
	shop.Contributors[2].Resource += strings.Repeat("-frontend", 7)
	shop.Contributors[2].Location.File = long
	r.Findings[2].Overrun.Shares[0].Location.File = long
	r.Constraints[0].Location.File = long
	b.open(render(t, "html", r, Options{}))
	b.expect(`document.querySelectorAll("details").forEach(e => e.open = true), true`, true)
	for _, width := range []int{1280, 390} {
		b.resize(width)
		b.expect("document.documentElement.scrollWidth <= innerWidth", true)
		b.expect(`[...document.querySelectorAll("td, pre, .where")].filter(e => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth + 1).map(e => e.innerText).join()`, "")
	}
	b.expect(`getComputedStyle(document.querySelector("#sidecars td:nth-child(2)"), "::before").content`, `"container "`)

	// Only a drawing scrolls. Not every browser lets the keyboard reach a box just because it does.
	b.expect(`[...document.querySelectorAll(".scroll")].every(e => e.getAttribute("tabindex") == "0" && e.ariaLabel)`, true)
	b.focus(".faults a")
	b.press("Tab")
	b.expect(`document.activeElement.scrollWidth > document.activeElement.clientWidth`, true)
}
