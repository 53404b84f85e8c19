package helm

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// Failure says why a chart does not render.
type Failure struct {
	// Cause holds no secret.
	Cause   string
	At      manifest.Location
	Related []manifest.Related
	// ByValues says that other values might render. It is not so for a chart that cannot be read or loaded.
	ByValues bool
	// Unseen, if set, is what the template that failed asks of a cluster: UnseenLookup or UnseenCapabilities. A real one may
	// well give an answer that it accepts.
	Unseen string
	// Refused, if not 0, is the number of the layer of Values that Helm cannot take. The first is 1.
	Refused int

	help string
}

func (r *Rendering) problem() manifest.Problem {
	return manifest.Problem{
		Rule: manifest.RuleBuildFailed, Location: r.Failure.At, Related: r.Failure.Related, Lost: true, Subject: r.chart.Release, Digest: r.Digest(),
		Message: fmt.Sprintf("chart %q cannot be rendered: %s", r.chart.Tree.ReportPath(r.chart.Path), r.Failure.Cause),
		Help:    r.Failure.help,
	}
}

// templateLine matches a template in what Helm says, and then the number of a line if there is one.
var templateLine = regexp.MustCompile(`([^\s("]+/templates/[^\s:)"]+)(?::(\d+))?`)

// includeSteps matches all but the last step of the way to an error in a named template.
var includeSteps = regexp.MustCompile(`(?s)^template: .*error calling include: template: `)

// refusedText matches a text that a chart's schema refuses, which may be a password. Its path says enough.
var refusedText = regexp.MustCompile(`(at '[^']*': )'(?:[^'\\]|\\.)*' (does not match pattern|is not valid)`)

// failure words what Helm said.
func (r *Rendering) failure(complaint string) *Failure {
	const maxLength = 600
	// helm quotes the part of an object that it cannot convert, and that may be a Secret's.
	complaint = regexp.MustCompile(`(?s)map\[.*|(unknown anchor) '.*|`+"`[^`]*`").ReplaceAllString(complaint, "$1...")
	complaint = r.Redact(refusedText.ReplaceAllString(complaint, "${1}the value $2"))
	// The cause comes last, after each include that led to it.
	cause := includeSteps.ReplaceAllString(complaint, "")
	f := &Failure{
		Cause: shorten.To(strings.Join(strings.Fields(cause), " "), maxLength),
		At:    r.chart.inRepository(line{r.gathering.root(), manifest.Location{File: r.gathering.placeOf("").name, Line: 1}}),
		help:  "Fix the chart or its values.",
	}
	for _, match := range templateLine.FindAllStringSubmatch(complaint, -1) {
		if place := r.gathering.placeOf(match[1]); place.isFile && !place.holder.isElsewhere() {
			number, _ := strconv.Atoi(match[2])
			f.Related = []manifest.Related{{Message: "helm stopped here", Location: manifest.Location{File: place.name, Line: max(number, 1)}}}
			break
		}
	}
	return f
}

// unreadable is the failure of a chart with a file that cannot be read, at that file.
func (r *Rendering) unreadable(err error) *Failure {
	f := r.failure(err.Error())
	holder := r.gathering.root()
	if inChart, ok := errors.AsType[*bundleError](err); ok {
		holder = inChart.in
	}
	if unread, ok := errors.AsType[*fileError](err); ok {
		// The file may be a link, and is named as itself.
		name := path.Join(holder.tree.ReportPath(filepath.Dir(unread.path)), filepath.Base(unread.path))
		f.At = r.chart.inRepository(line{holder, manifest.Location{File: name, Line: 1}})
		f.help = "Remove the file, or list it in the chart's .helmignore."
	}
	return f
}
