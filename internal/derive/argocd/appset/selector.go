package appset

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

func labelSelectorOf(at manifest.Field) metav1.LabelSelector {
	var selector metav1.LabelSelector
	_ = json.Unmarshal([]byte(at.String()), &selector) // A wrong type is reported with the set's shape.
	return selector
}

func compiled(at manifest.Field, selector metav1.LabelSelector) (labels.Selector, *fault) {
	// As expressions they have an order, and so the first mistake is always the same.
	var expressions []metav1.LabelSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		expressions = append(expressions, metav1.LabelSelectorRequirement{
			Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{selector.MatchLabels[key]},
		})
	}
	test, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: append(expressions, selector.MatchExpressions...)})
	if err != nil {
		return nil, invalid(at, "a selector is not valid: %v", err)
	}
	return test, nil
}

// clusterSelector returns the test of the selector within a cluster generator.
func clusterSelector(at manifest.Field) (func(argo.Cluster) bool, *fault) {
	selector := labelSelectorOf(at)
	// The controller sets this label itself, and every known cluster has it.
	delete(selector.MatchLabels, argo.SecretTypeLabel)
	test, f := compiled(at, selector)
	return func(c argo.Cluster) bool { return test.Matches(labels.Set(c.Labels)) }, f
}

// parameterSelector returns the test of the selector beside a generator. Its values can be any text, so each is
// replaced by a number, which a label can hold.
// https://github.com/argoproj/argo-cd/blob/master/applicationset/utils/selector.go
func parameterSelector(at manifest.Field) (func(parameters) bool, *fault) {
	if at.Len() == 0 {
		return func(parameters) bool { return true }, nil
	}
	numbers := map[string]string{}
	numberOf := func(value string) string {
		if numbers[value] == "" {
			numbers[value] = strconv.Itoa(len(numbers))
		}
		return numbers[value]
	}
	selector := labelSelectorOf(at)
	for key, value := range selector.MatchLabels {
		selector.MatchLabels[key] = numberOf(value)
	}
	for _, expression := range selector.MatchExpressions {
		for i, value := range expression.Values {
			expression.Values[i] = numberOf(value)
		}
	}
	test, f := compiled(at, selector)
	return func(p parameters) bool {
		flat := flattened(p.values)
		for name, value := range flat {
			flat[name] = numbers[value]
		}
		return test.Matches(labels.Set(flat))
	}, f
}
