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
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// failed reports a chart that did not render, given what Helm said.
func (c Chart) failed(complaint string) manifest.Input {
	const maxLength = 600
	name := c.Tree.ReportPath
	// helm quotes the part of an object that it cannot convert, and that may be a Secret's.
	complaint = regexp.MustCompile(`(?s)map\[.*|(unknown anchor) '.*|`+"`[^`]*`").ReplaceAllString(complaint, "$1...")
	for _, path := range c.valuesFiles() {
		values, _ := document.ParseValue(path, readSmall(c.Tree.From(path), path))
		for _, secret := range credentials(values, false) {
			complaint = strings.ReplaceAll(complaint, secret, "***")
		}
	}
	cause := shorten.To(strings.Join(strings.Fields(complaint), " "), maxLength)
	p := manifest.Problem{
		Rule: manifest.RuleBuildFailed, Location: manifest.Location{File: c.Home(), Line: 1}, Lost: true, Subject: c.Release, Digest: c.digest,
		Message: fmt.Sprintf("chart %q cannot be rendered: %s", name(c.Path), cause),
		Help:    "Fix the chart or its values. Dependencies must already be in its charts directory: helm dependency build " + name(c.Path),
	}
	for _, match := range regexp.MustCompile(`([^\s("]+/templates/[^\s:)"]+)(?::(\d+))?`).FindAllStringSubmatch(complaint, -1) {
		if file := templateFile(c.Tree, c.Path, match[1]); file != "" {
			line, _ := strconv.Atoi(match[2])
			p.Related = []manifest.Related{{Message: "helm stopped here", Location: manifest.Location{File: name(file), Line: max(line, 1)}}}
			break
		}
	}
	return manifest.Input{Problems: []manifest.Problem{p}, Files: 1, First: c.Home()}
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

// unreadable reports a chart with a file that cannot be read, at that file.
func (c Chart) unreadable(err error) manifest.Input {
	in := c.failed(err.Error())
	if failure, ok := errors.AsType[*fileError](err); ok {
		// The file may be a link, and is named as itself.
		in.Problems[0].Location.File = path.Join(c.Tree.ReportPath(filepath.Dir(failure.path)), filepath.Base(failure.path))
		in.Problems[0].Help = "Remove the file, or list it in the chart's .helmignore."
	}
	return in
}
