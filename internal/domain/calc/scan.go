package calc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/domain/quantity"
)

// The kinds of token that are not a single character standing for itself.
const (
	end     = 0
	literal = -1
	name    = -2
)

type token struct {
	kind   rune
	text   string
	offset int
}

// scan returns the token that starts at or after offset.
func scan(source string, offset int) token {
	offset = skip(source, offset, unicode.IsSpace)
	first, size := utf8.DecodeRuneInString(source[offset:])
	switch {
	case size == 0:
		return token{end, "", offset}
	case isDigit(first) || first == '.':
		return token{literal, source[offset:literalEnd(source, offset)], offset}
	case unicode.IsLetter(first):
		stop := skip(source, offset, func(r rune) bool { return unicode.IsLetter(r) || isDigit(r) || r == '_' })
		return token{name, source[offset:stop], offset}
	case first == end:
		first = utf8.RuneError
	}
	return token{first, source[offset : offset+size], offset}
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func skip(source string, offset int, accept func(rune) bool) int {
	return len(source) - len(strings.TrimLeftFunc(source[offset:], accept))
}

// literalEnd takes, greedily: a mantissa, an exponent, a percent sign with any digits after it, and letters.
func literalEnd(source string, i int) int {
	take := func(chars string) bool {
		found := i < len(source) && strings.IndexByte(chars, source[i]) >= 0
		if found {
			i++
		}
		return found
	}
	if i = skip(source, i, isDigit); take(".") {
		i = skip(source, i, isDigit)
	}
	if take("eE") {
		bare := i
		take("+-")
		if i = skip(source, i, isDigit); i == bare {
			return i
		}
	}
	if take("%") {
		i = skip(source, i, isDigit)
	}
	return skip(source, i, unicode.IsLetter)
}

// readLiteral gives a literal its value. One that is neither a number nor a quantity is, as in OpenKruise, zero.
func readLiteral(text string) (v value, malformed bool, err error) {
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	suffix := text[len(digits):]
	if slices.Contains([]string{"m", "k", "M", "G", "T", "P", "Ki", "Mi", "Gi", "Ti", "Pi"}, suffix) && isNumber(digits) {
		if strings.ContainsAny(digits, "eE") {
			return v, false, fmt.Errorf("quantities must match the regular expression: %q has an exponent and a suffix", text)
		}
		q, err := quantity.Parse(text)
		if err != nil {
			return v, false, fmt.Errorf("quantity %.70q: %w", text, err)
		}
		return value{isQuantity: true, quantity: q}, false, nil
	}
	digits, percent := strings.CutSuffix(text, "%")
	if !isNumber(digits) {
		return v, true, nil
	}
	v.number, _ = strconv.ParseFloat(digits, 64) // Out of range is infinity, which is what OpenKruise goes on with.
	if percent {
		v.number /= 100
	}
	return v, false, nil
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return (err == nil || errors.Is(err, strconv.ErrRange)) && strings.Trim(text, "0123456789.eE+-") == ""
}
