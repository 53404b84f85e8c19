package document

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
)

// scalar is a YAML scalar as kubectl resolves it, by the rules of YAML 1.1.
type scalar struct {
	kind manifest.Kind
	// text is the JSON form, without quotes. For infinity and NaN, which have none, it is the YAML form.
	text  string
	float bool
}

// finite reports whether JSON can hold the scalar.
func (s scalar) finite() bool { return !s.float || !strings.ContainsRune(s.text, 'n') }

// key returns the string that the scalar becomes as a mapping key. kubectl refuses null, and integers above int64.
func (s scalar) key() (string, bool) {
	switch {
	case s.kind == manifest.Null:
		return "", false
	case s.float && s.finite():
		f, _ := strconv.ParseFloat(s.text, 64)
		text := strconv.FormatFloat(f, 'g', -1, 32)
		if strings.HasSuffix(text, "Inf") {
			text = strings.TrimPrefix(text[:1], "+") + ".inf"
		}
		return text, true
	case s.kind == manifest.Number && !s.float:
		_, err := strconv.ParseInt(s.text, 10, 64)
		return s.text, err == nil
	}
	return s.text, true
}

// resolve gives an unquoted scalar its type. Dates stay strings.
func resolve(text string) scalar {
	if text == "" {
		return scalar{kind: manifest.Null, text: "null"}
	}
	if len(text) <= len("false") {
		switch text {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
			return scalar{kind: manifest.Bool, text: "true"}
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
			return scalar{kind: manifest.Bool, text: "false"}
		case "~", "null", "Null", "NULL":
			return scalar{kind: manifest.Null, text: "null"}
		case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN":
			return scalar{kind: manifest.Number, text: strings.TrimPrefix(strings.ToLower(text), "+"), float: true}
		}
	}
	if c := text[0]; isDigit(c) || c == '-' || c == '+' || c == '.' {
		if number, ok := resolveNumber(text); ok {
			return number
		}
	}
	return scalar{kind: manifest.String, text: text}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func resolveNumber(text string) (scalar, bool) {
	digits := true
	for i := range len(text) {
		if c := text[i]; !isDigit(c) {
			if digits = false; strings.IndexByte("+-._abcdefABCDEFoOxX", c) < 0 {
				return scalar{}, false // Most such text is a quantity or a duration.
			}
		}
	}
	const alwaysFitsInt64 = 18
	if digits && len(text) <= alwaysFitsInt64 && (text[0] != '0' || len(text) == 1) {
		return scalar{kind: manifest.Number, text: text}, true
	}
	if text[0] != '.' {
		text = strings.ReplaceAll(text, "_", "")
		if n, err := strconv.ParseInt(text, 0, 64); err == nil {
			return scalar{kind: manifest.Number, text: strconv.FormatInt(n, 10)}, true
		}
		if n, err := strconv.ParseUint(text, 0, 64); err == nil {
			return scalar{kind: manifest.Number, text: strconv.FormatUint(n, 10)}, true
		}
	}
	if bits, binary := strings.CutPrefix(text, "0b"); binary {
		n, err := strconv.ParseInt(bits, 2, 64) // kubectl takes a sign after the prefix too.
		return scalar{kind: manifest.Number, text: strconv.FormatInt(n, 10)}, err == nil
	}
	// A number too large for a float is a string, so no exponent that reaches a policy is above 308.
	f, err := strconv.ParseFloat(text, 64)
	return floatScalar(f), err == nil
}

func floatScalar(f float64) scalar {
	text, _ := json.Marshal(f) // It fails only for infinity, which the callers discard.
	return scalar{kind: manifest.Number, text: string(text), float: true}
}

// resolveNode types a scalar node by its style and tag.
func resolveNode(n *yaml.Node) (scalar, *fault) {
	quoted := yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle
	switch {
	case n.Style&yaml.TaggedStyle != 0:
		return resolveTagged(n)
	case n.Style&quoted != 0:
		return scalar{kind: manifest.String, text: n.Value}, nil
	case n.Line == 0 && n.Tag == yaml.NodeTagString && resolve(n.Value).kind != manifest.Bool:
		// A program made this node, and an encoder would quote it.
		return scalar{kind: manifest.String, text: n.Value}, nil
	}
	return resolve(n.Value), nil
}

func resolveTagged(n *yaml.Node) (scalar, *fault) {
	var fits bool
	s := resolve(n.Value)
	switch n.Tag {
	case yaml.NodeTagNull:
		fits = s.kind == manifest.Null
	case yaml.NodeTagBool:
		fits = s.kind == manifest.Bool
	case yaml.NodeTagInt:
		fits = s.kind == manifest.Number && !s.float
	case yaml.NodeTagFloat:
		if whole, err := strconv.ParseInt(s.text, 10, 64); err == nil && s.kind == manifest.Number && !s.float {
			s = floatScalar(float64(whole))
		}
		fits = s.float
	case "!!timestamp":
		fits = (&yaml.Node{Kind: yaml.ScalarNode, Value: n.Value}).ShortTag() == n.Tag
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(n.Value)
		// Going through runes replaces each invalid byte, as encoding JSON does.
		s, fits = scalar{kind: manifest.String, text: string([]rune(string(data)))}, err == nil
	default:
		s, fits = scalar{kind: manifest.String, text: n.Value}, true
	}
	if !fits {
		return s, &fault{message: fmt.Sprintf("the value is not a valid %s", n.Tag), node: n}
	}
	return s, nil
}

// write adds the scalar to a value. The form in which it was written is kept unless it is a string.
func (s scalar) write(b *manifest.Builder, written string) {
	if s.kind == manifest.String {
		written = s.text
	}
	b.Scalar(s.kind, s.text, written)
}
