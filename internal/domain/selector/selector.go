// Package selector matches label selectors, and compares them as OpenKruise does.
package selector

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Set is a list of compiled selectors.
type Set []labels.Selector

// Compile compiles the selectors. A nil or empty one matches everything.
func Compile(selectors []*metav1.LabelSelector) (Set, error) {
	set := make(Set, len(selectors))
	for i, s := range selectors {
		if s == nil {
			s = &metav1.LabelSelector{}
		}
		var err error
		if set[i], err = metav1.LabelSelectorAsSelector(s); err != nil {
			return nil, firstFault(s, err)
		}
	}
	return set, nil
}

// firstFault makes the error of a selector with several bad labels the same each time, as they are checked in map order.
func firstFault(s *metav1.LabelSelector, err error) error {
	var messages []string
	for key, value := range s.MatchLabels {
		if _, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchLabels: map[string]string{key: value}}); err != nil {
			messages = append(messages, err.Error())
		}
	}
	if len(messages) == 0 {
		return err
	}
	return errors.New(slices.Min(messages))
}

// Matching returns the indexes of the selectors that match the labels.
func (set Set) Matching(given labels.Set) []int {
	var indexes []int
	for i, s := range set {
		if s.Matches(given) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
