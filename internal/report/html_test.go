//go:build unix

package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

// visible is the script that counts the rendered elements that a selector finds.
func visible(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).length", selector)
}

// texts is the script that joins the first n rendered texts that a selector finds with "|".
func texts(selector string, n int) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).slice(0, %d).map(e => e.innerText.trim()).join("|")`, selector, n)
}

// filterBy types into the filter, over what it holds.
func (b *browser) filterBy(text string) {
	b.t.Helper()
	b.expect(`search.focus(), search.select(), true`, true)
	b.call("Input.insertText", object{"text": text}, nil)
}

// choose picks the option of a list that has that text.
func (b *browser) choose(selector, text string) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`{
		const list = document.querySelector(%q);
		list.selectedIndex = [...list.options].findIndex(option => option.text == %q);
		list.dispatchEvent(new Event("input", {bubbles: true}));
		list.selectedIndex >= 0
	}`, selector, text), true)
}

func (b *browser) focus(selector string) {
	b.t.Helper()
	b.expect(fmt.Sprintf("document.querySelector(%q).focus(), document.activeElement.matches(%[1]q)", selector), true)
}

func TestHTMLInChromium(t *testing.T) {
	testenv.Long(t)
	b := startBrowser(t)
	for _, test := range []struct {
		name string
		run  func(t *testing.T, b *browser)
	}{
		{"bars are to scale", barsAreToScale},
		{"graphs are drawn", graphsAreDrawn},
		{"filters", filtersWork},
		{"600 namespaces by keyboard", fleetByKeyboard},
		{"light and dark", lightAndDark},
		{"text stays text", textStaysText},
		{"whole without its script", wholeWithoutScript},
		{"a pool over its budget comes first", overBudgetComesFirst},
		{"a full namespace comes before incomplete ones", fullComesFirst},
		{"the reader sorts", readerSorts},
		{"a row says why it has its colour", rowsExplainThemselves},
		{"contributors follow the exceeded key", contributorsFollowTheExcess},
		{"the filter finds findings past 5000", filterFindsLateFindings},
		{"the filter holds after Back", filterHoldsAfterBack},
		{"slash", slashGoesToTheFilter},
		{"print and Find see all", printAndFindSeeAll},
		{"nothing is cut off", nothingIsCutOff},
		{"nodes show what they are", nodesShowWhatTheyAre},
		{"an invalid graph leads to its reason", invalidGraphHasReason},
		{"changes keep their reasons", changesKeepTheirReasons},
		{"fixes, help and working", adviceIsShown},
		{"the rendered diff", renderedDiffIsFolded},
		{"owners", ownersAreATree},
		{"node pools follow the target", nodePoolsFollowTheTarget},
	} {
		t.Run(test.name, func(sub *testing.T) {
			b.t = sub
			b.resize(1280)
			test.run(sub, b)
		})
	}
}

func barsAreToScale(t *testing.T, b *browser) {
	b.open(render(t, "html", sample(), Options{}))
	// The bar of shop's requests.cpu is as long as the peak, 13700m. Each part is read back in tenths of a CPU.
	b.expect(`{
		const bar = document.querySelector("#namespaces .gauges .bar"), whole = bar.getBoundingClientRect();
		[...bar.children].map(part => {
			const box = part.getBoundingClientRect();
			const pixels = part.tagName == "I" ? box.width : (box.left + box.right) / 2 - whole.left;
			return part.title.split(" ")[0] + "=" + Math.round(pixels / whole.width * 137);
		}).join(" ")
	}`, "Deployment/shop/web=40 StatefulSet/shop/db=30 Deployment/shop/search=10 Deployment/shop/cart=7 sidecars=8 peak=137 ceiling=119 =80")
	b.expect(visible("#pools .gauges .carved"), 1)
	b.expect(visible("#sidecars tbody tr, #constraints tbody tr"), 3)
}

func graphsAreDrawn(t *testing.T, b *browser) {
	r := sample()
	r.Graphs = append(r.Graphs, finding.Graph{Name: "cycle", Dependencies: map[string][]string{"a": {"b"}, "b": {"a", "b", "gone"}}})
	b.open(render(t, "html", r, Options{}))
	b.expect(visible("#graphs svg g"), 4+2)
	b.expect(visible("#graphs svg .arrow"), 4+3)
	// No arrow passes behind a box, where it would seem to end.
	b.expect(`[...document.querySelectorAll(".graph.bad:first-child .arrow")].some(arrow =>
		[...arrow.parentNode.querySelectorAll("g")].some(box => {
			const {e, f} = box.transform.baseVal[0].matrix;
			for (let at = 2; at < arrow.getTotalLength() - 2; at += 4) {
				const p = arrow.getPointAtLength(at);
				if (box.querySelector("rect").isPointInFill(new DOMPoint(p.x - e, p.y - f))) return true;
			}
		}))`, false)
}

func filtersWork(t *testing.T, b *browser) {
	r := compared()
	r.Targets = []string{"prod", "staging"}
	r.Findings[2].Targets = r.Targets
	b.open(render(t, "html", r, Options{}))
	b.expect(visible("#changes .pair"), 3)
	b.expect(visible(".finding"), 5)
	b.expect(`document.querySelector(".finding mark").textContent`, `"8"`)
	b.focus("[data-filter=level]")
	b.press("ArrowDown")
	b.expect(visible(".finding"), 3)
	b.press("Tab", "Tab", "f")
	b.expect(`document.querySelector(".finding").dataset.rule`, "constraint/failed")
	b.expect(`document.querySelector("#findings output").textContent`, "1 of 5")

	b.open(render(t, "html", r, Options{}))
	b.focus("#target")
	b.press("ArrowDown", "ArrowDown")
	b.expect(visible(".finding, .sum, .change"), 1)
}

func fleetByKeyboard(t *testing.T, b *browser) {
	b.open(render(t, "html", fleet(600), Options{}))
	b.expect(visible("#namespaces .sum"), 50)
	b.focus("#namespaces .rest > summary")
	b.press("Enter", "Tab")
	b.expect(visible("#namespaces .sum"), 600)
	b.expect(`document.activeElement.querySelector("strong").textContent`, "team-0500")

	b.press(strings.Split("/team-0599", "")...)
	b.expect(visible(".entry"), 1)
	b.focus("a[href='#namespaces']")
	b.press("Enter", "Tab", "Tab")
	b.expect(visible(".contributors tbody tr"), 0)
	b.press("Enter")
	b.expect(visible(".contributors tbody tr"), 10)
}

func lightAndDark(t *testing.T, b *browser) {
	const dark = `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`
	// The lowest contrast of any text against the page, which WCAG wants at 4.5 or more.
	const readable = `{
		const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3).map(c => ((c / 255 + 0.055) / 1.055) ** 2.4)
			.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
		const page = luminance(getComputedStyle(document.body).backgroundColor);
		[...document.querySelectorAll("body *")].map(e => luminance(getComputedStyle(e).color) / page).every(x => Math.max(x, 1 / x) >= 4.5)
	}`
	for _, scheme := range []string{"dark", "light"} {
		b.prefer(scheme)
		// To a browser from before 2024 these are unknown functions.
		older := strings.NewReplacer("light-dark(", "unknown(", "color-mix(", "unknown(")
		b.open(older.Replace(render(t, "html", reviewed(), Options{})))
		b.expect(dark, scheme == "dark")
		b.expect(readable, true)
		b.focus("#theme")
		b.press("Enter")
		b.expect(dark, scheme != "dark")
	}
	b.call("Emulation.setEmulatedMedia", object{"media": "print"}, nil)
	b.expect(dark, false)
	b.expect(readable, true)
	b.call("Emulation.setEmulatedMedia", object{}, nil)
}

func textStaysText(t *testing.T, b *browser) {
	b.open(render(t, "html", filledWith(awkward), Options{}))
	b.expect(`document.querySelectorAll("img, body script").length`, 0)
	b.expect(`document.querySelector(".finding .message").textContent`, plain(awkward))
}

func wholeWithoutScript(t *testing.T, b *browser) {
	b.call("Emulation.setScriptExecutionDisabled", object{"value": true}, nil)
	defer b.call("Emulation.setScriptExecutionDisabled", object{"value": false}, nil)
	b.open(render(t, "html", fleet(60), Options{}))
	b.expect(visible("#namespaces .sum"), 60)
	b.expect(visible(".controls"), 0)
	b.expect(visible(".finding .body"), htmlOpen)
	b.call("Emulation.setEmulatedMedia", object{"media": "print"}, nil)
	b.expect(visible(".finding .body"), 6)
	b.call("Emulation.setEmulatedMedia", object{}, nil)
}
