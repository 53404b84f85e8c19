package compile

import (
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/scan"
	"github.com/manifest-audit/audit/internal/manifest"
)

// checkSelector validates a selector that holds no expression. Any other is judged once it is rendered.
// https://github.com/kubernetes-sigs/kro/blob/v0.9.4/pkg/graph/validation.go
func (u *unit) checkSelector(n *Node) {
	written := n.Selector()
	text := written.Value.String()
	if !u.Dialect.Strict || written.Value.Kind() != manifest.Map || scan.Has(text) || graph.HoldsComputed(written.Value) {
		return
	}
	var selector metav1.LabelSelector
	if json.Unmarshal([]byte(text), &selector) != nil {
		return // The walk over the body reports a wrong type.
	}
	report := func(path manifest.Path, errs field.ErrorList) {
		if len(errs) > 0 {
			u.Add(graph.InvalidStructure, graph.At(path), "the selector of node %q is invalid: %.300s", n.ID, withoutExamples(errs[0].Error())).
				Help = "Write valid label keys and values. In and NotIn need values; Exists and DoesNotExist take none."
		}
	}
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		label := map[string]string{key: selector.MatchLabels[key]}
		report(written.Path.With("matchLabels", key), metavalidation.ValidateLabels(label, field.NewPath("matchLabels")))
	}
	for i, term := range selector.MatchExpressions {
		options, name := metavalidation.LabelSelectorValidationOptions{}, field.NewPath("matchExpressions").Index(i)
		errs := metavalidation.ValidateLabelSelectorRequirement(term, options, name)
		path := written.Path.With("matchExpressions", i)
		if len(errs) > 0 && errs[0].Field == name.Child("operator").String() {
			errs[0].Detail = "must be In, NotIn, Exists or DoesNotExist"
			path = path.With("operator")
		}
		report(path, errs)
	}
}
