package constraint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation"
)

// maxOffenders is how many of the nodes that break a predicate are named.
const maxOffenders = 5

// Predicate is a condition on a node's labels.
type Predicate []labels.Requirement

// ParsePredicate reads a Kubernetes label selector or, if strict, only the key=value and !key of AICR v0.20.
func ParsePredicate(text string, strict bool) (Predicate, error) {
	text, err := trimmed(text)
	if err != nil {
		return nil, err
	}
	if strict {
		return parseStrict(text)
	}
	requirements, err := labels.ParseToRequirements(text)
	if err != nil {
		return nil, fmt.Errorf("it is not a label selector (%w)", err)
	}
	if len(requirements) == 0 {
		return nil, errors.New("it is empty")
	}
	return requirements, nil
}

func parseStrict(text string) (Predicate, error) {
	operator, values := selection.DoesNotExist, []string(nil)
	key, negated := strings.CutPrefix(text, "!")
	if negated {
		key = strings.TrimSpace(key)
	} else {
		var value string
		var found bool
		if key, value, found = strings.Cut(text, "="); !found {
			return nil, errors.New("an alpha recipe takes only key=value or !key")
		}
		operator, values = selection.Equals, []string{value}
	}
	if len(validation.IsQualifiedName(key)) > 0 {
		return nil, fmt.Errorf("an alpha recipe takes only key=value or !key, and %s is not a label key", quote(key))
	}
	requirement, err := labels.NewRequirement(key, operator, values)
	if err != nil {
		return nil, fmt.Errorf("an alpha recipe takes only key=value or !key, and %s is not a label value", quote(strings.Join(values, "")))
	}
	return Predicate{*requirement}, nil
}

// NodeSet is how a set of nodes stands against a predicate.
type NodeSet struct {
	// Nodes counts the set, and Offending those of it that break the predicate.
	Nodes     int `json:"nodes"`
	Offending int `json:"offending"`
	// Offenders are the first few of them by name.
	Offenders []string `json:"offenders"`
}

// MatchNodes holds the nodes that have the label among, written key or key=value, against a predicate of either
// dialect. Finding no such node is a problem, so that nothing passes for want of nodes.
func (s *Snapshot) MatchNodes(among, predicate string) (NodeSet, *Problem) {
	// Where both dialects read a text they agree, but a selector cannot have a key such as "in".
	requirements, err := ParsePredicate(predicate, true)
	if err != nil {
		requirements, err = ParsePredicate(predicate, false)
	}
	if err != nil {
		return NodeSet{}, problemf(BadQuestion, nil, "%s cannot be read: %v", quote(predicate), err)
	}
	if problem := s.partial(); problem != nil {
		return NodeSet{}, problem
	}
	index, problem := s.labelIndex()
	if problem != nil {
		return NodeSet{}, problem
	}
	names, problem := index.having(among)
	if problem != nil {
		return NodeSet{}, problem
	}
	holds, problem := index.test(requirements)
	if problem != nil {
		return NodeSet{}, problem
	}
	set := NodeSet{Nodes: len(names)}
	for _, name := range names {
		if holds(name) {
			continue
		}
		if set.Offending++; set.Offending <= maxOffenders {
			set.Offenders = append(set.Offenders, name)
		}
	}
	return set, nil
}

// having returns the sorted names of the nodes with a label.
func (x *labelIndex) having(label string) ([]string, *Problem) {
	key, want, valued := strings.Cut(label, "=")
	decoded := x.nodes(key)
	if decoded.problem != nil {
		return nil, decoded.problem
	}
	names := x.selected.Get(label, func() (names []string) {
		for name, value := range decoded.values {
			if !valued || value == want {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		return names
	})
	if len(names) == 0 {
		return nil, problemf(NoNodes, x.sub.at, "no node has the label %s", label)
	}
	return names, nil
}

// test decodes the labels that a predicate reads, and returns its test of one node.
func (x *labelIndex) test(predicate Predicate) (func(node string) bool, *Problem) {
	values := make([]map[string]string, len(predicate))
	for i := range predicate {
		decoded := x.nodes(predicate[i].Key())
		if decoded.problem != nil {
			return nil, decoded.problem
		}
		values[i] = decoded.values
	}
	label := &oneLabel{}
	return func(node string) bool {
		for i := range predicate {
			if label.value, label.present = values[i][node]; !predicate[i].Matches(label) {
				return false
			}
		}
		return true
	}, nil
}

// oneLabel shows a requirement the one label that it asks for.
type oneLabel struct {
	value   string
	present bool
}

// Has implements labels.Labels.
func (l *oneLabel) Has(string) bool { return l.present }

// Get implements labels.Labels.
func (l *oneLabel) Get(string) string { return l.value }

// Lookup implements labels.Labels.
func (l *oneLabel) Lookup(string) (string, bool) { return l.value, l.present }
