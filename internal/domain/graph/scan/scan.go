// Package scan finds the ${...} expressions in a string, as kro's controllers do.
package scan

import "strings"

// MaxUnclosed is how many ${ of one string may go unclosed. Each costs a scan of the rest of the string.
const MaxUnclosed = 32

// Syntax is what differs between the scanners of the dialects.
type Syntax struct {
	// SingleQuotes makes '...' a string literal, in which braces do not count.
	SingleQuotes bool
	// Deferral makes $${e} text that emits ${e}, and admits the unsettled spelling ${${e}}.
	Deferral bool
	// QuotedDeferral admits the unsettled spelling ${'${e}'} where single quotes are otherwise unknown.
	QuotedDeferral bool
}

// Kind says what a Part is.
type Kind int

// The kinds of Part.
const (
	// Text is emitted as it stands.
	Text Kind = iota
	// Expression is evaluated.
	Expression
	// Deferred is emitted with one level of deferral removed.
	Deferred
	// Unclosed is a ${ with no matching brace. It is emitted as it stands.
	Unclosed
	// Nested is the rest of a string, from an expression that holds ${ outside a string literal.
	Nested
	// Abandoned is the rest of a string that has more than MaxUnclosed unclosed expressions.
	Abandoned
)

// Part is a stretch of a string. The parts of a string cover it exactly.
type Part struct {
	Kind Kind
	// Start and End are byte offsets that include the delimiters.
	Start, End int
	// Content is an expression's source, or the text that another part emits. It is at offset At of the string.
	Content string
	At      int
	// Unsettled marks a spelling that only some versions of the controller accept.
	Unsettled bool
}

// Has reports whether s could hold an expression.
func Has(s string) bool { return strings.Contains(s, "${") }

// Standalone reports whether the parts are exactly one expression, which then keeps its type.
func Standalone(parts []Part) bool { return len(parts) == 1 && parts[0].Kind == Expression }

// Split cuts s into its parts.
func (syntax Syntax) Split(s string) []Part {
	var parts []Part
	for done, unclosed := 0, 0; done < len(s); {
		open := strings.Index(s[done:], "${")
		if open < 0 {
			return append(parts, verbatim(Text, s, done, len(s)))
		}
		open += done
		part := syntax.partAt(s, done, open)
		if part.Kind == Unclosed {
			if unclosed++; unclosed > MaxUnclosed {
				part = verbatim(Abandoned, s, open, len(s))
			}
		}
		if part.Start > done {
			parts = append(parts, verbatim(Text, s, done, part.Start))
		}
		parts, done = append(parts, part), part.End
	}
	return parts
}

func verbatim(kind Kind, s string, start, end int) Part {
	return Part{Kind: kind, Start: start, End: end, Content: s[start:end], At: start}
}

// partAt reads the part whose ${ is at open. It may begin earlier, but not before from.
func (syntax Syntax) partAt(s string, from, open int) Part {
	start := open
	for syntax.Deferral && start > from && s[start-1] == '$' {
		start--
	}
	body := open + len("${")
	end, nested := closingBrace(s, body, syntax.SingleQuotes, start == open)
	switch {
	case nested:
		if part, ok := syntax.unsettled(s, open); ok {
			return part
		}
		return verbatim(Nested, s, open, len(s))
	case end < 0:
		return verbatim(Unclosed, s, open, body)
	case start < open:
		return Part{Kind: Deferred, Start: start, End: end + 1, Content: s[start+1 : end+1], At: start + 1}
	default:
		return Part{Kind: Expression, Start: open, End: end + 1, Content: s[body:end], At: body}
	}
}

// unsettled reads ${${e}} or ${'${e}'}.
func (syntax Syntax) unsettled(s string, open int) (Part, bool) {
	body := open + len("${")
	part := Part{Start: open, At: body, Unsettled: true}
	var end int
	switch {
	case syntax.Deferral && strings.HasPrefix(s[body:], "${"):
		part.Kind = Deferred
		end, _ = closingBrace(s, body+len("${"), true, false)
	case syntax.QuotedDeferral && strings.HasPrefix(s[body:], "'"):
		part.Kind = Expression
		end = closingQuote(s, body)
		if _, nested := closingBrace(s[:max(end, body)], body, false, true); !nested {
			return Part{}, false // The ${ that made it look nested comes after the quotes.
		}
	default:
		return Part{}, false
	}
	if end < 0 || !strings.HasPrefix(s[end+1:], "}") {
		return Part{}, false
	}
	part.Content, part.End = s[body:end+1], end+2
	return part, true
}

// closingBrace returns the offset of the brace that closes the expression whose source begins at from, or -1.
func closingBrace(s string, from int, singleQuotes, refuseNested bool) (end int, nested bool) {
	depth := 1
	for i := from; i < len(s); i++ {
		switch c := s[i]; {
		case c == '"' || c == '\'' && singleQuotes:
			if i = closingQuote(s, i); i < 0 {
				return -1, false
			}
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return i, false
			}
		case refuseNested && strings.HasPrefix(s[i:], "${"):
			return -1, true
		}
	}
	return -1, false
}

func closingQuote(s string, open int) int {
	for i := open + 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[open]:
			return i
		}
	}
	return -1
}
