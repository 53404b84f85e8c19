package helm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

var (
	action = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// varying matches what a real release gives anew each time, and a render here does not.
	varying    = regexp.MustCompile(`\.Release\.Revision\b|[\s({|-](now|uuidv4|shuffle|rand(Alpha|AlphaNum|Ascii|Bytes|Int|Numeric))\b`)
	definition = regexp.MustCompile(`\{\{-?\s*define\s+"([^"]+)"`)
	inclusion  = regexp.MustCompile(`\b(?:include|template)\s+"([^"]+)"`)
)

// markVarying finds the Jobs and Pods whose templates give another text at each release. Charts do that to give one a
// new name, so that it is created and not updated.
func (l *loadedChart) markVarying(enabled *chart.Chart, documents []output) {
	for i, document := range documents {
		if document.Kind != "Job" && document.Kind != "Pod" {
			continue
		}
		documents[i].Varies = l.varying.Get(pathsOf(enabled)+" "+document.Template, func() bool {
			return templatesOf(enabled).reach(document.Template, varying, map[string]bool{})
		})
	}
}

// pathsOf tells the copies of a chart apart by the dependencies that are switched on.
func pathsOf(c *chart.Chart) string {
	paths := []string{c.ChartFullPath()}
	for _, dependency := range c.Dependencies() {
		paths = append(paths, pathsOf(dependency))
	}
	return strings.Join(paths, " ")
}

// templateTexts holds the text of each template file and named template.
type templateTexts map[string]string

func templatesOf(c *chart.Chart) templateTexts {
	texts := templateTexts{}
	collectTemplates(c, texts)
	return texts
}

// collectTemplates takes a named template to end where the next starts.
func collectTemplates(c *chart.Chart, texts templateTexts) {
	for _, dependency := range c.Dependencies() {
		collectTemplates(dependency, texts)
	}
	for _, template := range c.Templates {
		text := string(template.Data)
		texts[path.Join(c.ChartFullPath(), template.Name)] = text
		starts := definition.FindAllStringSubmatchIndex(text, -1)
		for i, start := range starts {
			end := len(text)
			if i+1 < len(starts) {
				end = starts[i+1][0]
			}
			texts[text[start[2]:start[3]]] = text[start[0]:end]
		}
	}
}

// reach reports whether the code of a template, or of one that it includes, has a match.
func (texts templateTexts) reach(name string, pattern *regexp.Regexp, seen map[string]bool) bool {
	if seen[name] {
		return false
	}
	seen[name] = true
	return slices.ContainsFunc(codeIn(texts[name]), func(code string) bool { return texts.reachFrom(code, pattern, seen) })
}

// reachFrom is reach for one action.
func (texts templateTexts) reachFrom(code string, pattern *regexp.Regexp, seen map[string]bool) bool {
	return pattern.MatchString(code) ||
		slices.ContainsFunc(inclusion.FindAllStringSubmatch(code, -1), func(included []string) bool { return texts.reach(included[1], pattern, seen) })
}

// codeIn returns the actions of a text that are no comments.
func codeIn(text string) []string {
	return slices.DeleteFunc(action.FindAllString(text, -1), func(code string) bool { return strings.HasPrefix(strings.TrimLeft(code, "{- "), "/*") })
}
