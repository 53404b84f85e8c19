package document

import (
	"strconv"
	"strings"

	kubectlyaml "go.yaml.in/yaml/v2"
)

// splitError returns the line of a parser's error, counted from 1, and its words.
func splitError(err error) (line int, problem string) {
	problem = strings.TrimPrefix(err.Error(), "yaml: ")
	if where, rest, found := strings.Cut(problem, ": "); found && strings.HasPrefix(where, "line ") {
		line, _ = strconv.Atoi(strings.TrimPrefix(where, "line "))
		problem = rest
	}
	// The libraries count from 1 for a bad token, but from 0 for a good token in the wrong place.
	for _, misplaced := range []string{"key", "node content", "'-' indicator", "',' or", "<document start>"} {
		if strings.HasPrefix(problem, "did not find expected "+misplaced) {
			line++
		}
	}
	return max(line, 1), problem
}

// explain places a syntax error on its line, and names the likely cause.
func (t *tree) explain(err error) *fault {
	line, problem := splitError(err)
	f := &fault{message: "invalid YAML: " + problem}
	switch {
	case strings.HasPrefix(problem, "control characters"):
		f.offset = max(strings.IndexFunc(t.text, isControl), 0)
		if strings.HasPrefix(t.text[f.offset:], "\x1b[") {
			f.message += "; these are terminal colour codes"
			f.help = "Turn colour off in the program that wrote the text."
		}
		if strings.HasPrefix(t.text[f.offset:], "\x00") {
			f.message += "; zero bytes are a sign of UTF-16 or UTF-32"
			f.help = saveAsUTF8
		}
		return f
	case strings.HasPrefix(problem, "unknown anchor '"):
		name := strings.TrimSuffix(strings.TrimPrefix(problem, "unknown anchor '"), "' referenced")
		f.offset, f.discreet = findAlias(t.text, name), "invalid YAML: unknown anchor referenced"
		f.help = "Define the anchor earlier in the same document, or quote a value that starts with *."
		return f
	case strings.HasPrefix(problem, "exceeded max depth"):
		f = tooDeep(nil)
	case strings.HasPrefix(problem, "could not find expected ':'"), strings.HasPrefix(problem, "found unexpected end of stream"):
		// The mistake is where the key or the quote began, which is the line that we have.
	default:
		// kyaml's parser gives the line where the enclosing mapping starts. kubectl's gives that of the mistake.
		if err := kubectlyaml.Unmarshal([]byte(t.text), new(unread)); err != nil {
			line, _ = splitError(err)
		}
	}
	start := t.parserLineStart(line)
	text := t.text[start : lineAfter(t.text, start)-1]
	f.offset = start + len(text) - len(strings.TrimLeft(text, " "))
	if first := skipComments(t.text, 0); strings.HasPrefix(t.text[first:], "%") {
		return &fault{message: "invalid YAML: kubectl does not take directives such as %YAML", help: "Remove the line.", offset: first}
	}
	suspects := []int{line}
	if strings.HasPrefix(problem, "mapping values are not allowed") {
		f.help = `Check the indentation of this line and the one above, and quote any value that holds ": ".`
		if strings.Count(text, ": ") <= 1 || strings.HasPrefix(text, "{") {
			// A line that is no key reads as the start of a string, and the parser stumbles only on the next colon.
			suspects = append(suspects, line-1, 1)
		}
	}
	for _, suspect := range suspects {
		start := t.parserLineStart(suspect)
		if cause, help := likelyCause(t.text[start:lineAfter(t.text, start)]); cause != "" && !f.limit {
			return &fault{message: f.message + "; " + cause, help: help, offset: start}
		}
	}
	return f
}

// likelyCause recognises, in a line that does not parse, what editors and web pages leave behind.
func likelyCause(line string) (cause, help string) {
	content := strings.TrimLeft(line, " ")
	switch {
	case strings.HasPrefix(content, "\t"):
		return "the line is indented with a tab", "Indent with spaces."
	case strings.Contains(line, "\u00a0"):
		return "the line has a no-break space (U+00A0)", "Replace it with an ordinary space."
	case strings.HasPrefix(content, "```"):
		return "the line is a Markdown code fence", "Remove the line."
	case strings.HasPrefix(content, "//"), strings.HasPrefix(content, "/*"):
		return "kubectl does not take this style of comment", "Remove the comment."
	case strings.HasPrefix(line, "<<<<<<< "), strings.HasPrefix(line, "======="), strings.HasPrefix(line, ">>>>>>> "):
		return "the line marks a merge conflict", "Resolve the conflict."
	}
	return "", ""
}

// unread is a target that makes a decoder check syntax and nothing else.
type unread struct{}

// UnmarshalYAML discards the value.
func (*unread) UnmarshalYAML(func(any) error) error { return nil }

// isControl reports whether YAML forbids r anywhere in a document.
func isControl(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r >= 0x7f && r < 0xa0 && r != 0x85 || r == 0xfffe || r == 0xffff
}

// findAlias returns the offset of the first *name that stands where a value could.
func findAlias(text, name string) int {
	for i := 0; ; i++ {
		n := strings.Index(text[i:], "*"+name)
		if n < 0 {
			return 0
		}
		i += n
		before := strings.TrimRight(text[:i], " \t")
		if (before == "" || strings.IndexByte("\n:-[{,?", before[len(before)-1]) >= 0) &&
			strings.IndexByte(" \t\n,]}:", text[i+1+len(name)]) >= 0 {
			return i
		}
	}
}
