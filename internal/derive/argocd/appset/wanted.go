package appset

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// WantedClusters tells what an ApplicationSet shows of the clusters that it is meant for: the labels that its cluster
// selectors ask for, and in order the names that lists merged with those clusters mention. A label has the first value
// that is asked for, or "" if any will do.
func WantedClusters(set *manifest.Object) (labels map[string]string, names []string) {
	labels = map[string]string{}
	for _, b := range branchesOf(manifest.FieldOf(set, "spec")) {
		for _, generator := range b.holds(clustersKind) {
			for key, value := range labelsAskedBy(labelSelectorOf(generator.Field("selector"))) {
				if key != argo.SecretTypeLabel && !strings.Contains(key+value, "{{") {
					labels[key] = cmp.Or(labels[key], value)
				}
			}
		}
		for _, merge := range b.holds(mergeKind) {
			if len(generatorsBelow(merge, []string{clustersKind})) > 0 {
				names = append(names, namesMergedBy(merge)...)
			}
		}
	}
	slices.Sort(names)
	return labels, slices.Compact(names)
}

var (
	anyAction      = regexp.MustCompile(`\{\{[^{}]*\}\}`)
	annotationName = regexp.MustCompile(`metadata\.annotations\.([\w./-]+)`)
)

// WantedAnnotations returns the annotations of a cluster that an ApplicationSet's templates name.
func WantedAnnotations(set *manifest.Object) []string {
	var keys []string
	for _, action := range anyAction.FindAllString(set.Value.Get("spec").String(), -1) {
		for _, match := range annotationName.FindAllStringSubmatch(action, -1) {
			keys = append(keys, match[1])
		}
	}
	return keys
}

func labelsAskedBy(selector metav1.LabelSelector) map[string]string {
	labels := map[string]string{}
	for _, expression := range selector.MatchExpressions {
		switch {
		case expression.Operator == metav1.LabelSelectorOpIn && len(expression.Values) > 0:
			labels[expression.Key] = expression.Values[0]
		case expression.Operator == metav1.LabelSelectorOpExists && labels[expression.Key] == "":
			labels[expression.Key] = ""
		}
	}
	maps.Copy(labels, selector.MatchLabels)
	return labels
}

func namesMergedBy(merge manifest.Field) []string {
	var names []string
	for _, key := range merge.Get("mergeKeys").Items() {
		if key.Str() != "name" && key.Str() != "nameNormalized" {
			continue
		}
		for _, item := range merge.Get("generators").Items() {
			for _, element := range item.Get(listKind, "elements").Items() {
				if name := element.Get(key.Str()).Str(); name != "" && !strings.Contains(name, "{{") {
					names = append(names, name)
				}
			}
		}
	}
	return names
}
