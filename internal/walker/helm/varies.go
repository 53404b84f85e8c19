package helm

import (
	"path"
	"regexp"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

var (
	oneOffKind = regexp.MustCompile(`(?m)^kind: *["']?(Job|Pod)\b`)
	action     = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// varying matches what a real release gives anew each time, and a render here does not.
	varying    = regexp.MustCompile(`\.Release\.Revision\b|[\s({|-](now|uuidv4|shuffle|rand(Alpha|AlphaNum|Ascii|Bytes|Int|Numeric))\b`)
	definition = regexp.MustCompile(`\{\{-?\s*define\s+"([^"]+)"`)
	inclusion  = regexp.MustCompile(`\b(?:include|template)\s+"([^"]+)"`)
)

// markVarying finds the Jobs and Pods whose templates give another text at each release. Charts do that to give one a
// new name, so that it is created and not updated.
func markVarying(loaded *chart.Chart, documents []output) {
	texts := map[string]string{}
	for i, document := range documents {
		if !oneOffKind.MatchString(document.Text) {
			continue
		}
		if len(texts) == 0 {
			collectTemplates(loaded, texts)
		}
		documents[i].Varies = varies(document.Template, texts, map[string]bool{})
	}
}

// collectTemplates gathers the text of each template file and named template. The latter ends where the next starts.
func collectTemplates(c *chart.Chart, texts map[string]string) {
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

// varies reports whether a template, or one that it includes, mentions the revision, the time or a random function.
func varies(name string, texts map[string]string, seen map[string]bool) bool {
	if seen[name] {
		return false
	}
	seen[name] = true
	for _, code := range action.FindAllString(texts[name], -1) {
		if strings.HasPrefix(strings.TrimLeft(code, "{- "), "/*") {
			continue
		}
		if varying.MatchString(code) {
			return true
		}
		for _, included := range inclusion.FindAllStringSubmatch(code, -1) {
			if varies(included[1], texts, seen) {
				return true
			}
		}
	}
	return false
}
