package constraint

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxTextLength bounds an expression, range, node-set predicate or path, in bytes. Real ones are under 200.
const MaxTextLength = 4096

// Operator is a term's comparison. It is empty for a bare operand, and = is read as ==.
type Operator string

// Orders reports whether the operator needs versions on both sides.
func (o Operator) Orders() bool { return o != "" && (o[0] == '<' || o[0] == '>') }

// Term is one comparison of an expression.
type Term struct {
	Operator Operator
	Operand  string
}

// Expression is an AICR expression: alternatives of which one must hold, each of terms that must all hold.
type Expression [][]Term

// ParseExpression accepts what AICR accepts. As there, an ordering operand that is not a version is an error only once
// Match reaches it.
func ParseExpression(text string) (Expression, error) {
	text, err := trimmed(text)
	if err != nil {
		return nil, err
	}
	var expression Expression
	for alternative := range strings.SplitSeq(text, "||") {
		if alternative = strings.TrimSpace(alternative); alternative == "" {
			return nil, errors.New("one side of || is empty")
		}
		var terms []Term
		for _, written := range splitTerms(alternative) {
			term, err := parseTerm(strings.TrimSpace(written))
			if err != nil {
				return nil, err
			}
			terms = append(terms, term)
		}
		expression = append(expression, terms)
	}
	return expression, nil
}

// trimmed applies the checks that every grammar shares.
func trimmed(text string) (string, error) {
	if len(text) > MaxTextLength {
		return "", fmt.Errorf("it is %d bytes long, over the limit of %d", len(text), MaxTextLength)
	}
	if text = strings.TrimSpace(text); text == "" {
		return "", errors.New("it is empty")
	}
	return text, nil
}

// splitTerms cuts only at blanks that come before an operator, so NVIDIA H100 80GB HBM3 stays one term.
func splitTerms(alternative string) []string {
	var terms []string
	start := 0
	for i := 1; i < len(alternative); i++ {
		if strings.IndexByte("><!=", alternative[i]) >= 0 && (alternative[i-1] == ' ' || alternative[i-1] == '\t') {
			terms, start = append(terms, alternative[start:i]), i
		}
	}
	return append(terms, alternative[start:])
}

func parseTerm(text string) (Term, error) {
	term := Term{Operand: text}
	for _, operator := range []Operator{">=", "<=", "!=", "==", ">", "<", "="} {
		if rest, found := strings.CutPrefix(text, string(operator)); found {
			term = Term{Operator: operator, Operand: strings.TrimSpace(rest)}
			break
		}
	}
	switch {
	case term.Operand == "":
		return Term{}, fmt.Errorf("%s has nothing to compare with", quote(text))
	case term.Operator == "=":
		term.Operator = "=="
	case term.Operator == "" && len(text) > 1 && text[0] == '!':
		if next, _ := utf8.DecodeRuneInString(text[1:]); !unicode.IsSpace(next) {
			return Term{}, fmt.Errorf("! is not an operator; write %s", quote("!= "+text[1:]))
		}
	case term.Operator.Orders():
		if v, err := ParseVersion(term.Operand); err == nil && strings.HasPrefix(v.Suffix, gkePrefix) && !v.HasBuild() {
			return Term{}, fmt.Errorf("%s is not a GKE build, which is a number as in -gke.1318000", quote(v.Suffix))
		}
	}
	return term, nil
}

// Match evaluates from left to right and stops as soon as it can. The first error reached is the result.
func (e Expression) Match(reading string) (bool, error) {
	reading = strings.TrimSpace(reading)
	for _, terms := range e {
		if holds, err := matchAll(terms, reading); holds || err != nil {
			return holds, err
		}
	}
	return false, nil
}

func matchAll(terms []Term, reading string) (bool, error) {
	for _, term := range terms {
		if holds, err := term.match(reading); !holds {
			return false, err
		}
	}
	return true, nil
}

func (t Term) match(reading string) (bool, error) {
	if t.Operator == "" {
		return reading == t.Operand, nil
	}
	if !t.Operator.Orders() {
		return t.equals(reading) == (t.Operator == "=="), nil
	}
	want, err := ParseVersion(t.Operand)
	if err != nil {
		return false, err
	}
	got, err := ParseVersion(reading)
	if err != nil {
		return false, err
	}
	switch order := got.Compare(want); {
	case order == 0:
		return strings.HasSuffix(string(t.Operator), "="), nil
	case order < 0:
		return t.Operator[0] == '<', nil
	default:
		return t.Operator[0] == '>', nil
	}
}

func (t Term) equals(reading string) bool {
	if want, ok := t.Version(); ok {
		if got, err := ParseVersion(reading); err == nil {
			return got.Equal(want)
		}
	}
	return reading == t.Operand
}

// Version returns the operand if the term compares it as a version. Equality does so only when it has a dot.
func (t Term) Version() (Version, bool) {
	if t.Operator == "" || !t.Operator.Orders() && !strings.Contains(t.Operand, ".") {
		return Version{}, false
	}
	v, err := ParseVersion(t.Operand)
	return v, err == nil
}

// Match holds a reading against an AICR expression.
func Match(expression, reading string) (bool, error) {
	parsed, err := ParseExpression(expression)
	if err != nil {
		return false, err
	}
	return parsed.Match(reading)
}
