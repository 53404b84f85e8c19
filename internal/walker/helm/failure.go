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

	help string
}

func (r *Rendering) problem() manifest.Problem {
	return manifest.Problem{
		Rule: manifest.RuleBuildFailed, Location: r.Failure.At, Related: r.Failure.Related, Lost: true, Subject: r.chart.Release, Digest: r.digest(),
		Message: fmt.Sprintf("chart %q cannot be rendered: %s", r.root.tree.ReportPath(r.root.path), r.Failure.Cause),
		Help:    r.Failure.help,
	}
}

// failure words what Helm said.
func (r *Rendering) failure(complaint string) *Failure {
	const maxLength = 600
	// helm quotes the part of an object that it cannot convert, and that may be a Secret's.
	complaint = regexp.MustCompile(`(?s)map\[.*|(unknown anchor) '.*|`+"`[^`]*`").ReplaceAllString(complaint, "$1...")
	for _, place := range r.chart.places() {
		for _, secret := range credentials(place.Value, false) {
			complaint = strings.ReplaceAll(complaint, secret, "***")
		}
	}
	f := &Failure{
		Cause: shorten.To(strings.Join(strings.Fields(complaint), " "), maxLength),
		At:    r.root.inRepository(manifest.Location{File: r.root.home(), Line: 1}),
		help:  "Fix the chart or its values.",
	}
	for _, match := range regexp.MustCompile(`([^\s("]+/templates/[^\s:)"]+)(?::(\d+))?`).FindAllStringSubmatch(complaint, -1) {
		if holder, file := r.root.find(match[1]); file != "" && !holder.isElsewhere() {
			line, _ := strconv.Atoi(match[2])
			f.Related = []manifest.Related{{Message: "helm stopped here", Location: manifest.Location{File: holder.tree.ReportPath(file), Line: max(line, 1)}}}
			break
		}
	}
	return f
}

// credentials returns the values that are probably bound for a Secret, going by the keys above them.
func credentials(values manifest.Value, secret bool) []string {
	const minLength = 4
	var found []string
	if secret && values.Kind() != manifest.Bool && values.IsSet() && len(values.Written()) >= minLength {
		found = append(found, values.Written())
	}
	for key, value := range values.Entries() {
		telling := false
		for _, word := range []string{"pass", "secret", "token", "key", "credential", "auth"} {
			telling = telling || strings.Contains(strings.ToLower(key), word)
		}
		found = append(found, credentials(value, secret || telling)...)
	}
	for _, item := range values.Items() {
		found = append(found, credentials(item, secret)...)
	}
	return found
}

// unreadable is the failure of a chart with a file that cannot be read, at that file.
func (r *Rendering) unreadable(err error) *Failure {
	f := r.failure(err.Error())
	holder := r.root
	if inChart, ok := errors.AsType[*bundleError](err); ok {
		holder = inChart.in
	}
	if unread, ok := errors.AsType[*fileError](err); ok {
		// The file may be a link, and is named as itself.
		name := path.Join(holder.tree.ReportPath(filepath.Dir(unread.path)), filepath.Base(unread.path))
		f.At = holder.inRepository(manifest.Location{File: name, Line: 1})
		f.help = "Remove the file, or list it in the chart's .helmignore."
	}
	return f
}
