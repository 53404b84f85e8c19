package selector

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Claimant is a SidecarSet, as far as name conflicts go.
type Claimant struct {
	Name string `json:"name"`
	// Base is the name of the SidecarSet that a canary stands in for.
	Base              string                `json:"base"`
	Selector          *metav1.LabelSelector `json:"selector"`
	NamespaceSelector *metav1.LabelSelector `json:"namespace_selector"`
	// Claims are names that no overlapping claimant may have too.
	Claims []string `json:"claims"`
}

// Conflict says that claim number Claim of claimant Index is already held by claimant Holder.
type Conflict struct {
	Index  int `json:"index"`
	Claim  int `json:"claim"`
	Holder int `json:"holder"`
}

// Conflicts admits the claimants in order. One that has a conflict is refused, and so blocks no later one.
func Conflicts(claimants []Claimant) []Conflict {
	var conflicts []Conflict
	holders := map[string][]int{}
	for i, c := range claimants {
		before := len(conflicts)
		for j, claim := range c.Claims {
			if k := slices.IndexFunc(holders[claim], func(h int) bool { return c.overlaps(claimants[h]) }); k >= 0 {
				conflicts = append(conflicts, Conflict{Index: i, Claim: j, Holder: holders[claim][k]})
			}
		}
		if len(conflicts) == before {
			for _, claim := range c.Claims {
				holders[claim] = append(holders[claim], i)
			}
		}
	}
	return conflicts
}

func (c Claimant) overlaps(other Claimant) bool {
	return c.Base != other.Name && other.Base != c.Name &&
		!disjoint(c.Selector, other.Selector) && !disjoint(c.NamespaceSelector, other.NamespaceSelector)
}

func disjoint(a, b *metav1.LabelSelector) bool {
	return a != nil && b != nil && (excludes(a, b) || excludes(b, a))
}

// excludes reports whether one of b's terms rules out everything that a selects.
func excludes(a, b *metav1.LabelSelector) bool {
	for key, value := range b.MatchLabels {
		if values, _ := termsOn(a, key); len(values) > 0 && !slices.Contains(values, value) {
			return true
		}
	}
	return slices.ContainsFunc(b.MatchExpressions, func(term metav1.LabelSelectorRequirement) bool {
		values, exists := termsOn(a, term.Key)
		listed := func(value string) bool { return slices.Contains(term.Values, value) }
		switch term.Operator {
		case metav1.LabelSelectorOpIn:
			return len(values) > 0 && !slices.ContainsFunc(values, listed)
		case metav1.LabelSelectorOpNotIn:
			return len(values) > 0 && len(slices.DeleteFunc(values, listed)) == 0
		case metav1.LabelSelectorOpDoesNotExist:
			return len(values) > 0 || exists
		default:
			// OpenKruise takes Exists to rule out a selector that does not mention the key, though one pod can match both.
			return len(values) == 0 && !exists
		}
	})
}

// termsOn returns the values that s allows for key, and whether it has an Exists term on it.
func termsOn(s *metav1.LabelSelector, key string) (values []string, exists bool) {
	if value, ok := s.MatchLabels[key]; ok {
		values = append(values, value)
	}
	for _, term := range s.MatchExpressions {
		if term.Key == key && term.Operator == metav1.LabelSelectorOpIn {
			values = append(values, term.Values...)
		}
		exists = exists || term.Key == key && term.Operator == metav1.LabelSelectorOpExists
	}
	return values, exists
}
