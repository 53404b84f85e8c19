package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

func (t *tree) faultProblem(f *fault) manifest.Problem {
	if p, ok := t.templateProblem(f); ok && !f.limit {
		return p
	}
	p := manifest.Problem{Rule: RuleParseError, Message: f.message, Help: f.help, Lost: true}
	if f.discreet != "" && t.maybeSecret() {
		p.Message = f.discreet
	}
	p.Subject = p.Message
	if f.node != nil {
		p.Location = t.location(t.extent(f.node))
	} else {
		p.Location = t.location(t.restOfLine(min(f.offset, len(t.text)-1)))
	}
	if line := strings.TrimSpace(t.text); len(line) < maxExcerpt && strings.Trim(line, "-") == "" {
		p.Location.Excerpt = line
	}
	return p
}

func (t *tree) remarkProblems(remarks []remark) []manifest.Problem {
	var problems []manifest.Problem
	joined := slices.IndexFunc(remarks, func(r remark) bool {
		return r.rule == RuleDuplicateKey && len(r.path) == 1 && (r.path[0] == "kind" || r.path[0] == "apiVersion")
	})
	for i, r := range remarks {
		name := r.path[len(r.path)-1]
		earlier := t.location(t.extent(r.earlier))
		// A Secret's value that lacks its quotes can parse as a mapping, and then its keys are the secret.
		data := slices.IndexFunc(r.path, func(step any) bool { return step == "data" || step == "stringData" })
		if data >= 0 && data+2 < len(r.path) && t.isSecret(t.extent(r.later)) {
			r.path = r.path[:data+2].With("*")
		}
		p := manifest.Problem{Rule: r.rule, Subject: r.path.String(), Location: t.location(t.extent(r.later))}
		switch {
		case i == joined:
			p.Rule, p.Help = RuleDroppedContent, `Put a line with "---" between the objects.`
			p.Message = fmt.Sprintf(`%s is given twice with no "---" between: kubectl merges the two objects into one, and the first is lost`, name)
			p.Related = []manifest.Related{{Message: "the second object has it here", Location: p.Location}}
			p.Location = t.locate(manifest.Spot{})
		case joined >= 0 && len(r.path) == 1:
			continue // The other keys of the two objects are the same mistake.
		case r.rule == RuleMergeOrder:
			p.Message = fmt.Sprintf("the merge replaces %s, which is written before it: kubectl takes the merged value, but kustomize the written one", r.path)
			p.Related = []manifest.Related{{Message: "kubectl ignores this value", Location: earlier}}
		default:
			p.Message = fmt.Sprintf("%s is given more than once: kubectl keeps only the last value, and kustomize refuses the file", r.path)
			if isMerge(r.later) {
				p.Message = fmt.Sprintf("%s is given more than once: kubectl applies each merge in turn, but kustomize refuses the file", r.path)
				p.Help = "Merge a list instead, in which the first wins: <<: [*second, *first]"
			}
			p.Related = []manifest.Related{{Message: "also given here", Location: earlier}}
		}
		problems = append(problems, p)
	}
	return problems
}

// joinsObjects reports whether p is about two objects with no "---" between them.
func joinsObjects(p manifest.Problem) bool {
	return p.Rule == RuleDroppedContent && (p.Subject == "kind" || p.Subject == "apiVersion")
}

func (d *draft) droppedProblem() manifest.Problem {
	t := d.tree()
	cause, help := "the first value of the document has ended", `Put a line with "---" before it, or correct the indentation.`
	switch {
	case strings.Count(d.piece.text, "\r") > strings.Count(d.piece.text, "\r\n"):
		cause, help = `it does not see a "---" between lines that end in CR alone`, "End the lines with LF or CRLF."
	case strings.Contains(t.text[:t.dropped], "\n..."):
		cause, help = `"..." has ended the document`, `Replace "..." with "---".`
	case t.text[t.dropped] == '{':
		cause = "it reads several JSON objects in a row only from a file that is pure JSON"
		help = `Remove what is not JSON, such as a comment, or put a line with "---" between the objects.`
	}
	return manifest.Problem{
		Rule: RuleDroppedContent, Message: "kubectl silently ignores the text from here on, because " + cause, Help: help,
		Location: t.location(t.restOfLine(t.dropped)),
	}
}
