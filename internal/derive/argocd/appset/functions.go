package appset

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/derive/traced"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// functions returns those that the controller gives a Go template.
// https://argo-cd.readthedocs.io/en/stable/operator-manual/applicationset/GoTemplate/
func functions() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	maps.Copy(all, helm.RepeatableFuncs(""))
	maps.Copy(all, countingFuncs(all))
	maps.Copy(all, template.FuncMap{
		"normalize": normalize,
		"slugify":   slugify,
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"fromYaml":      func(text string) (map[string]any, error) { return fromYAML(text, map[string]any{}, "a mapping") },
		"fromYamlArray": func(text string) ([]any, error) { return fromYAML(text, []any{}, "a list") },
	})
	return all
}

func fromYAML[T any](text string, value T, want string) (T, error) {
	if yaml.Unmarshal([]byte(text), &value) != nil {
		return value, fmt.Errorf("the text is not %s%s", want, syntaxErrorIn(text))
	}
	return value, nil
}

// slugify takes [LENGTH [SMART]] NAME. It sets globals, which only a worker may, and which other tasks need back.
func slugify(args ...any) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	settings := []any{50, true}
	copy(settings, args[:len(args)-1])
	length, isLength := settings[0].(int)
	isSmart, isSwitch := settings[1].(bool)
	name, isName := args[len(args)-1].(string)
	if !isLength || !isSwitch || !isName {
		return "", errors.New("it takes a string, after a whole number and a boolean if any")
	}
	defer func(length int, isSmart bool) { slug.MaxLength, slug.EnableSmartTruncate = length, isSmart }(slug.MaxLength, slug.EnableSmartTruncate)
	slug.MaxLength = length
	slug.EnableSmartTruncate = isSmart
	return slug.Make(normalize(name)), nil
}

var errCountTooHigh = fmt.Errorf("the count is above %d", maxCount)

// countingFuncs put a limit on those of Sprig's functions that make as much as they are told to.
func countingFuncs(sprigs template.FuncMap) template.FuncMap {
	untilStep := sprigs["untilStep"].(func(int, int, int) []int)
	until := sprigs["until"].(func(int) []int)
	seq := sprigs["seq"].(func(...int) string)
	return template.FuncMap{
		"until": func(count int) ([]int, error) {
			return limited(math.Abs(float64(count)), func() []int { return until(count) })
		},
		"untilStep": func(start, stop, step int) ([]int, error) {
			return limited(stepsBetween(start, stop, step), func() []int { return untilStep(start, stop, step) })
		},
		"seq": func(args ...int) (string, error) {
			return limited(lengthOfSeq(args), func() string { return seq(args...) })
		},
		"repeat": func(count int, text string) (string, error) {
			if count <= maxCount && count*len(text) > maxSetBytes {
				return "", traced.ErrTooLong
			}
			return limited(float64(count), func() string { return strings.Repeat(text, count) })
		},
	}
}

func limited[T any](count float64, compute func() T) (result T, err error) {
	if count > maxCount {
		return result, errCountTooHigh
	}
	return compute(), nil
}

func stepsBetween(start, stop, step int) float64 {
	if step == 0 {
		return 0
	}
	return (float64(stop) - float64(start)) / float64(step)
}

// lengthOfSeq takes END, START END, or START STEP END.
func lengthOfSeq(args []int) float64 {
	switch len(args) {
	case 1:
		return math.Abs(stepsBetween(1, args[0], 1)) + 1
	case 2:
		return math.Abs(stepsBetween(args[0], args[1], 1)) + 1
	case 3:
		return math.Floor(stepsBetween(args[0], args[2], args[1])) + 1
	}
	return 0
}
