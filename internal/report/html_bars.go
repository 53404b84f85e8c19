package report

import (
	"fmt"
	"html"
	"html/template"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// colours is how many contributors have a colour of their own in the style sheet. The others share one.
const colours = 6

// A segment is one part of a stacked bar.
type segment struct {
	class, title string
	size         float64
}

// drawBar stacks segments on a track that is scale long, and marks the gauge's limit, ceiling and peak. A fleet has
// tens of thousands of bars, which the template would take seconds to write.
func drawBar(g gauge, scale float64, segments []segment) template.HTML {
	var b strings.Builder
	put := func(tag, class, property string, size float64, title string) {
		share := 0.0
		if scale > 0 {
			share = min(size/scale, 1) * 100
		}
		fmt.Fprintf(&b, `<%s class="%s" style="%s:%s%%"`, tag, class, property, trimZeros(strconv.FormatFloat(share, 'f', 1, 64)))
		if title != "" {
			b.WriteString(` title="` + html.EscapeString(short(title)) + `"`)
		}
		b.WriteString("></" + tag + ">")
	}
	class := "bar"
	if g.incomplete {
		class += " incomplete"
	}
	b.WriteString(`<span class="` + class + `" aria-hidden="true">`) // the figures beside it say the same
	for _, s := range segments {
		if s.size > 0 {
			put("i", s.class, "width", s.size, s.title)
		}
	}
	if rough(g.peak) > max(rough(g.ceiling), rough(g.used)) {
		put("b", "peak", "left", rough(g.peak), "peak "+g.peak)
	}
	if rough(g.ceiling) > rough(g.used) {
		put("b", "ceiling", "left", rough(g.ceiling), "ceiling "+g.ceiling)
	}
	if g.limit != "" {
		put("b", "limit", "left", rough(g.limit), "")
	}
	b.WriteString("</span>")
	return template.HTML(b.String())
}

func colourOf(rank int) string {
	if rank < colours {
		return "c" + strconv.Itoa(rank)
	}
	return "others"
}

// stack splits a gauge's sum among ranked contributors, with their sidecars taken out and shown together. counts says
// which of them the gauge holds.
func stack(g gauge, ranked []*finding.Contributor, counts func(*finding.Contributor) bool) []segment {
	var segments []segment
	sidecars := segment{class: "sidecar", title: "sidecars"}
	carved := segment{class: "carved", title: "carved out", size: rough(g.carved)}
	rest := rough(g.used) - carved.size
	for i, c := range ranked {
		if !counts(c) {
			continue
		}
		var injected float64
		if c.Pods != nil {
			injected = rough(c.Sidecars[g.key]) * float64(c.Pods.Total)
		}
		sidecars.size += injected
		rest -= injected
		if i < colours {
			own := segment{colourOf(i), c.Resource, rough(c.Total[g.key]) - injected}
			segments = append(segments, own)
			rest -= own.size
		}
	}
	if rest > rough(g.used)*1e-9 { // not merely what floating point left over
		segments = append(segments, segment{class: "others", size: rest})
	}
	return append(segments, sidecars, carved)
}
