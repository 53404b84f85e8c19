package helm

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Flag is one by which Helm is given a single value.
type Flag string

// Helm applies them in this order, after all values files.
const (
	Set       Flag = "--set"
	SetString Flag = "--set-string"
	SetFile   Flag = "--set-file"
)

// Assign does to values what the flag does with KEY=TEXT. For SetFile the text is that of the file. The error may quote it.
// https://github.com/helm/helm/blob/v4.3.2/pkg/cli/values/options.go
func (f Flag) Assign(values map[string]any, key, text string) error {
	expression := key + "=" + text
	if f == SetFile {
		expression = key + "=file"
	}
	switch {
	case itemsMadeBy(expression) > maxItems:
		return errors.New("it makes too many items")
	case f == SetFile:
		return strvals.ParseIntoFile(expression, values, func([]rune) (any, error) { return text, nil })
	case f == SetString:
		return strvals.ParseIntoString(expression, values)
	}
	return strvals.ParseInto(expression, values)
}

// Layer returns the assignment of a field's text. Unlike a file, it can change one item of a list that the layers before it
// hold. It fails as Assign would with no other values.
func (f Flag) Layer(key, text string, at manifest.Field) (Layer, error) {
	alone := map[string]any{}
	if err := f.Assign(alone, key, text); err != nil {
		return Layer{}, err
	}
	values, err := manifest.ValueOf(alone)
	return Layer{Name: key, Text: []byte(text), Written: []Place{PlaceIn(at.Object, values, at.Origin())}, flag: f}, err
}

// maxItems bounds the lists that one expression makes. strvals fills each up to its index, and bounds only that.
const maxItems = 1 << 18

var listIndex = regexp.MustCompile(`\[\+?(\d+)\][.=\[]`)

func itemsMadeBy(expression string) int {
	items := 0
	for _, match := range listIndex.FindAllStringSubmatch(strings.ReplaceAll(expression, "][", "].["), -1) {
		index, _ := strconv.Atoi(match[1]) // One that is out of range gives the largest.
		items += min(index, strvals.MaxIndex)
	}
	return items
}
