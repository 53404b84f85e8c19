package document

import (
	"regexp"
	"strings"

	kubectlyaml "go.yaml.in/yaml/v2"

	"github.com/manifest-audit/audit/internal/manifest"
)

// templateProblem explains a document that cannot be read by the placeholders in it, if it has any.
func (t *tree) templateProblem(f *fault) (manifest.Problem, bool) {
	p := manifest.Problem{Rule: RuleUnrendered, Lost: true}
	at, closer := strings.Index(t.text, "{{"), "}}"
	switch {
	case t.span.syntax == jsonValue && !hasBareTemplate(t.text):
		return p, false
	case at >= 0 && t.failsForBraces(f):
		p.Message = "the document is a template: it is not valid YAML until its {{ }} parts are filled in, so it was not audited"
		p.Help = "Audit the rendered output instead: helm template CHART | audit -"
	default:
		// Elsewhere ${ } is valid YAML, so it is to blame only if the document parses without it.
		at, closer = strings.Index(t.text, "${"), "}"
		if at < 0 || t.root != nil || !parsesAsYAML(withoutVariables(t.text)) {
			return p, false
		}
		p.Message = "the document is not valid YAML until its ${ } variables are substituted, so it was not audited"
		p.Help = "Audit the substituted text instead: flux envsubst < FILE | audit -"
	}
	place := t.restOfLine(at)
	if n := strings.Index(t.text[at:place.end], closer); n >= 0 {
		place.end = at + n + len(closer)
	}
	p.Location = t.location(place)
	if t.maybeSecret() {
		p.Location.Excerpt = ""
	}
	return p, true
}

// failsForBraces reports whether a template's actions are why the document has a fault. Braces in a string or a comment
// are not: without them the parser stops at the same line, for the same reason.
func (t *tree) failsForBraces(f *fault) bool {
	switch {
	case t.span.syntax == jsonValue:
		return true
	case t.root != nil:
		// To the parser, {{ name }} is a mapping whose key is a mapping.
		return f.node != nil && strings.HasPrefix(strings.TrimLeft(t.text[max(t.offsetOf(f.node)-1, 0):], " \n"), "{{")
	}
	asWritten := syntaxError(t.text)
	return asWritten != "" && (syntaxError(withoutActions(t.text)) == "" || syntaxError(withMarkedActions(t.text)) != asWritten)
}

// withMarkedActions changes the first character of each action to one that makes no difference within a string, and does
// anywhere else: # at the start of a line, and @, with which no value can start.
func withMarkedActions(text string) string {
	text = regexp.MustCompile(`(?m)^([ \t]*)\{([{%#])`).ReplaceAllString(text, "$1#$2")
	return strings.ReplaceAll(text, "{{", "@{")
}

func syntaxError(text string) string {
	// kubectl's parser gives the line of the mistake, and kyaml's that of the mapping around it.
	if err := kubectlyaml.Unmarshal([]byte(text), new(unread)); err != nil {
		return err.Error()
	}
	return ""
}

// The actions of Go's templates and of Jinja: those that fill whole lines, and those within a line.
var (
	wholeLineActions = regexp.MustCompile(`(?m)^[ \t]*(?:(?:\{\{(?:[^}]|\}[^}])*\}\}|\{%[^%]*%\}|\{#[^#]*#\})[ \t]*)+$`)
	inlineActions    = regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}|\{\{.*`)
)

// withoutActions takes the actions out of a template, and keeps its lines where they are.
func withoutActions(text string) string {
	text = wholeLineActions.ReplaceAllStringFunc(text, func(actions string) string {
		return strings.Repeat("\n", strings.Count(actions, "\n"))
	})
	return inlineActions.ReplaceAllLiteralString(text, "x")
}

// hasBareTemplate reports whether JSON has a placeholder outside its strings.
func hasBareTemplate(text string) bool {
	for i := 0; i >= 0 && i < len(text); i++ {
		if strings.HasPrefix(text[i:], "{{") || strings.HasPrefix(text[i:], "${") {
			return true
		}
		if text[i] == '"' {
			if i = endOfString(text, i) - 1; i < 0 {
				break
			}
		}
	}
	return false
}

// withoutVariables replaces each ${...} with a word.
func withoutVariables(text string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "${")
		out.WriteString(before)
		end := strings.IndexAny(rest, "}\n")
		if !found || end < 0 {
			return out.String()
		}
		out.WriteString("x")
		text = strings.TrimPrefix(rest[end:], "}")
	}
}
