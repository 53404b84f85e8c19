package helm

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	asksForObject       = regexp.MustCompile(`[\s({|-]lookup\b`)
	asksForCapabilities = regexp.MustCompile(`\.Capabilities\b`)
	asksForAPIs         = regexp.MustCompile(`\.Capabilities\b($|[^.]|\.APIVersions)`)
)

// unseenBehind returns what a template that Helm's complaint names asks of the cluster, or "". What a snapshot tells is
// not unseen.
func (r request) unseenBehind(complaint string, texts templateTexts) string {
	capabilities := asksForCapabilities
	if r.KubeVersion != "" {
		capabilities = asksForAPIs
	}
	for _, match := range templateLine.FindAllStringSubmatch(complaint, -1) {
		number, _ := strconv.Atoi(match[2])
		switch {
		case texts.mentionAt(match[1], number, asksForObject):
			return "lookup"
		case texts.mentionAt(match[1], number, capabilities):
			return ".Capabilities"
		}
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
