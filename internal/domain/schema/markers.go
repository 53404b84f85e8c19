package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubernetes-sigs/kro/pkg/simpleschema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// withMarkers has kro apply the markers to a stand-in of the same JSON type, and copies what they set.
func withMarkers(base field, markers string, path manifest.Path) (out field, err error) {
	defer func() {
		if recover() != nil { // kro slices out of range on a value that is one quote.
			err = errors.New("unclosed quote")
		}
	}()
	if markers != strings.TrimRight(markers, " \t\r\n") {
		return field{}, errors.New("they end in whitespace")
	}
	standIn := map[Kind]string{String: "string", Int: "integer", Double: "float", Bool: "boolean", List: "[]string"}[base.typ.Kind]
	parent, err := simpleschema.ToOpenAPISpec(map[string]any{"x": cmp.Or(standIn, "object") + " |" + markers}, nil)
	if err != nil {
		return field{}, errors.New(cmp.Or(explainMarkers(markers), strings.TrimPrefix(err.Error(), "field x: ")))
	}
	set, typ, rules := parent.Properties["x"], *base.typ, *base.typ.rules()
	typ.Rules = &rules
	rules.Minimum, rules.Maximum = cmp.Or(set.Minimum, rules.Minimum), cmp.Or(set.Maximum, rules.Maximum)
	rules.MinLength, rules.MaxLength = cmp.Or(set.MinLength, rules.MinLength), cmp.Or(set.MaxLength, rules.MaxLength)
	rules.MinItems, rules.MaxItems = cmp.Or(set.MinItems, rules.MinItems), cmp.Or(set.MaxItems, rules.MaxItems)
	rules.Description = cmp.Or(set.Description, rules.Description)
	rules.ListKeys = slices.Concat(rules.ListKeys, set.XListMapKeys)
	for _, bound := range []*float64{set.Minimum, set.Maximum} {
		if bound != nil && (math.IsNaN(*bound) || math.IsInf(*bound, 0)) {
			return field{}, fmt.Errorf("the bound %v is not a finite number", *bound)
		}
	}
	if set.XListType != nil {
		rules.ListType = *set.XListType
	}
	if set.Pattern != "" {
		rules.Pattern = regexp.MustCompile(set.Pattern) // kro has compiled it.
	}
	for _, validation := range set.XValidations {
		rules.Validations = append(slices.Clip(rules.Validations), Validation{Rule: validation.Rule, Path: path})
	}
	if len(set.Enum) > 0 {
		rules.Enum = make([]manifest.Value, len(set.Enum))
	}
	for i, item := range set.Enum {
		if rules.Enum[i], err = parseJSON("enum item", item.Raw); err != nil {
			return field{}, err
		}
	}
	if set.Default != nil {
		if rules.Default, err = parseJSON("default", set.Default.Raw); err != nil {
			return field{}, err
		}
	}
	return field{typ: &typ, required: base.required || len(parent.Required) > 0, size: base.size}, nil
}

// explainMarkers words the usual slips in markers that kro has refused, or returns "". kro's own messages run words
// together, and name its Go functions.
func explainMarkers(markers string) string {
	known := []string{
		"required", "default", "description", "minimum", "maximum", "validation", "enum", "immutable", "pattern", "uniqueItems",
		"minLength", "maxLength", "minItems", "maxItems", "listType", "listMapKey",
	}
	for i, word := range splitMarkers(markers) {
		key, value, hasValue := strings.Cut(word, "=")
		isKnown := slices.Contains(known, key)
		switch {
		case strings.HasPrefix(word, "|") || strings.HasPrefix(word, ",") || strings.HasSuffix(word, ",") && key != "default" && key != "description":
			return `markers are separated by spaces, not by "," or a second "|"`
		case !hasValue && isKnown:
			return fmt.Sprintf("%s needs a value, as in required=true, with no space around the =", key)
		case !hasValue && i > 0:
			return fmt.Sprintf("%.40q is not a marker; put a value that has spaces in double quotes", word)
		case !isKnown:
			if short := map[string]string{"min": "minimum", "max": "maximum"}[key]; short != "" {
				return fmt.Sprintf("there is no marker %q; did you mean %q?", key, short)
			}
			return fmt.Sprintf("there is no marker %.40q%s", key, suggest.Hint(key, known))
		case key == "required" || key == "immutable" || key == "uniqueItems":
			if _, err := strconv.ParseBool(strings.Trim(value, `"`)); err != nil {
				return fmt.Sprintf("%s must be true or false, not %.40q", key, value)
			}
		}
	}
	return ""
}

// splitMarkers cuts at the whitespace outside quotes and brackets.
func splitMarkers(markers string) []string {
	var words []string
	start, depth, quoted := 0, 0, false
	for i := 0; i < len(markers); i++ {
		switch c := markers[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case depth == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			words, start = append(words, markers[start:i]), i+1
		}
	}
	return slices.DeleteFunc(append(words, markers[start:]), func(word string) bool { return word == "" })
}

func parseJSON(what string, raw []byte) (manifest.Value, error) {
	var parsed any
	if err := utiljson.Unmarshal(raw, &parsed); err != nil {
		return manifest.Value{}, fmt.Errorf("the %s %.60s is not JSON", what, raw)
	}
	return manifest.ValueOf(parsed)
}

// refusal says why the API server would refuse a field that kro accepts.
func (s *Simple) refusal(t *Type) string {
	if problem := listRefusal(t); problem != "" {
		return problem
	}
	if !t.Default().IsSet() {
		return ""
	}
	for _, fault := range (Validator{Holds: s.Holds}).Validate(t, t.Default(), manifest.Path{"default"}) {
		// The server looks for repeated items only in an instance.
		if fault.Subject != "unique" {
			return "its " + fault.Message
		}
	}
	return ""
}

func listRefusal(t *Type) string {
	switch rules := t.rules(); {
	case t.Item().IsDyn():
	case rules.ListType == "set" && t.Elem.Is(Map, Struct):
		return "a set cannot hold objects; use listType=map with a listMapKey"
	case rules.ListType == "set" && !slices.Contains([]string{"", "atomic"}, t.Elem.rules().ListType):
		return "the lists in a set must be atomic"
	case len(slices.Compact(slices.Sorted(slices.Values(rules.ListKeys)))) < len(rules.ListKeys):
		return "a listMapKey is given twice"
	case rules.ListType == "map" && (len(rules.ListKeys) == 0 || !t.Elem.Is(Struct)):
		return "listType=map needs a list of objects and a listMapKey"
	case rules.ListType == "map":
		for _, name := range rules.ListKeys {
			key, declared := t.Elem.Fields[name]
			switch {
			case !declared || key.Is(List, Map, Struct):
				return fmt.Sprintf("the listMapKey %q is not a scalar field of the items", name)
			case key != nil && !key.Default().IsSet() && !slices.Contains(t.Elem.rules().Required, name):
				return fmt.Sprintf("the listMapKey %q must be required or have a default", name)
			}
		}
	}
	return ""
}
