package helm

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
)

// What a template can ask of a cluster.
const (
	UnseenLookup       = "lookup"
	UnseenCapabilities = ".Capabilities"
)

var (
	asksForObject       = regexp.MustCompile(`[\s({|-]lookup\b`)
	asksForCapabilities = regexp.MustCompile(`\.Capabilities\b`)
	readsListOfAPIs     = regexp.MustCompile(`\.APIVersions($|[^.])`)
)

// unseenBehind returns what a template that failed asks of the cluster, or "" if no answer could have helped. To mention it
// is not enough: a chart may render everything from one line, which then reaches all that its library does.
func (r request) unseenBehind(l *loadedChart, complaint string, texts templateTexts, lookedUp bool) string {
	mentions := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(templateLine.FindAllStringSubmatch(complaint, -1), func(match []string) bool {
			number, _ := strconv.Atoi(match[2])
			return texts.mentionAt(match[1], number, pattern)
		})
	}
	switch {
	case len(r.Command.APIVersions) == 0 && mentions(readsListOfAPIs), mentions(asksForCapabilities) && r.dependsOnCluster(l, complaint):
		return UnseenCapabilities
	case lookedUp && mentions(asksForObject):
		return UnseenLookup
	}
	return ""
}

// dependsOnCluster reports whether a complaint goes away in a cluster that serves every API, or that has another version.
// The version that a snapshot tells is not in doubt.
func (r request) dependsOnCluster(l *loadedChart, complaint string) bool {
	if r.complaintWithEveryAPI(l) != complaint {
		return true
	}
	return r.KubeVersion == "" && slices.ContainsFunc([]string{"v1.99.0", "v1.32.0", "v1.29.0", "v1.24.0"}, func(version string) bool {
		other := r
		other.KubeVersion = version
		return other.complaintWithEveryAPI(l) == ""
	})
}

// everyAPI is a list of APIs that claims to have any.
type everyAPI []string

func (everyAPI) Has(string) bool { return true }

// complaintWithEveryAPI renders again, and returns why that fails, or "". It starts anew, since templates change their values.
func (r request) complaintWithEveryAPI(l *loadedChart) string {
	enabled, values, err := r.prepare(l.chart)
	if err != nil {
		return err.Error()
	}
	scope, err := r.scopeOf(l, enabled, values)
	if err != nil {
		return err.Error()
	}
	// A list that was given by hand is not in doubt.
	if actual := scope["Capabilities"].(*common.Capabilities); len(r.Command.APIVersions) == 0 {
		scope["Capabilities"] = struct {
			*common.Capabilities
			APIVersions everyAPI
		}{actual, everyAPI(actual.APIVersions)}
	}
	if _, _, err := r.execute(enabled, scope); err != nil {
		return err.Error()
	}
	return ""
}

// mentionAt reports whether the template with a line of a file has a match, or one that it includes on that line. What it
// includes elsewhere does not count: nearly every template of a large chart reaches .Capabilities in that way.
func (texts templateTexts) mentionAt(file string, number int, pattern *regexp.Regexp) bool {
	text := texts[file]
	lines := strings.SplitAfter(text, "\n")
	if number < 1 || number > len(lines) {
		return slices.ContainsFunc(codeIn(text), pattern.MatchString)
	}
	if strings.HasPrefix(path.Base(file), "_") {
		text = definitionAt(text, len(strings.Join(lines[:number], "")))
	}
	return slices.ContainsFunc(codeIn(text), pattern.MatchString) ||
		slices.ContainsFunc(codeIn(lines[number-1]), func(code string) bool { return texts.reachFrom(code, pattern, map[string]bool{}) })
}

// definitionAt returns the last named template of a file that starts before an offset.
func definitionAt(text string, offset int) string {
	start := 0
	for _, match := range definition.FindAllStringIndex(text, -1) {
		if match[0] >= offset {
			return text[start:match[0]]
		}
		start = match[0]
	}
	return text[start:]
}
